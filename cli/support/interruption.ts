/** Aborts on the first SIGINT or SIGTERM, so that a command can close what it opened. A second one kills it. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  const abort = (): void => {
    process.off("SIGINT", abort).off("SIGTERM", abort);
    controller.abort();
  };
  process.on("SIGINT", abort).on("SIGTERM", abort);
  return controller.signal;
}
