import { once } from "node:events";
import type { RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { causeOf, OptionError, reworded } from "../../generator/common/failure.js";
import { Job, type JobOptions } from "../job.js";
import type { Address } from "../open/address.js";
import { CONTENT_TYPE, expositionOf } from "./exposition.js";
import { Target } from "./target.js";

/** What `serveMetrics` takes. */
export interface MetricsOptions extends Omit<JobOptions, "onLoss"> {
  /** Where to listen: `"9464"`, which is on loopback, `"10.0.0.5:9464"` or `"[::]:9464"`. */
  readonly listen: string | number;
  /** Gets the address to scrape, once it listens. */
  readonly onListening?: ((url: string) => void) | undefined;
}

const LOOPBACK = "127.0.0.1";
const PATH = "/metrics";

/** The state of rings and tables in Prometheus's text format. One that cannot be read is not `up`, and is a warning. */
export async function metrics(
  addresses: readonly Address[],
  options: Pick<JobOptions, "onNotice"> = {},
): Promise<string> {
  const job = new Job("metrics", options, []);
  try {
    return await scraperOf(addresses, job)();
  } finally {
    job.end();
  }
}

/** Serves what `metrics` gives over HTTP, until the signal. It writes to no ring or table. */
export async function serveMetrics(addresses: readonly Address[], options: MetricsOptions): Promise<void> {
  await Job.run("serveMetrics", options, ["listen", "onListening"], async (job) => {
    const [host, port] = endpointOf(options.listen);
    const scrape = scraperOf(addresses, job);
    await scrape();
    const server = (await import("node:http")).createServer(responderOf(scrape, job));
    await once(server.listen(port, host), "listening").catch((error: unknown) => {
      throw reworded(error, `cannot listen on ${options.listen}: ${causeOf(error)}`);
    });
    try {
      const {
        address,
        family,
        port: bound,
      } = server.on("error", (error) => job.warn(causeOf(error))).address() as AddressInfo;
      options.onListening?.(`http://${family === "IPv6" ? `[${address}]` : address}:${bound}${PATH}`);
      if (!job.signal.aborted) await once(job.signal, "abort");
    } finally {
      server.close();
      server.closeAllConnections();
    }
  });
}

/** Scrapes that overlap share one look. */
function scraperOf(addresses: readonly Address[], job: Job): () => Promise<string> {
  if (!Array.isArray(addresses) || addresses.length === 0) {
    throw new OptionError(
      (option) => `give a schema, or the ${option("name")} or ${option("path")} of each ring or table`,
    );
  }
  // Prometheus refuses a scrape that has a sample twice.
  const byName = new Map(
    addresses.map((address: Address) => new Target(address, job)).map((each) => [each.name, each]),
  );
  const scrape = async (): Promise<string> =>
    expositionOf((await Promise.all([...byName.values()].map((target) => target.samples()))).flat());
  let pending: Promise<string> | undefined;
  return () => (pending ??= scrape().finally(() => (pending = undefined)));
}

function responderOf(scrape: () => Promise<string>, job: Job): RequestListener {
  return ({ method, url }, response) => {
    const answer = (status: number, text: string): void =>
      void response.writeHead(status, { "content-type": CONTENT_TYPE }).end(text);
    if (url?.split("?")[0] !== PATH) return answer(404, `the metrics are at ${PATH}\n`);
    if (method !== "GET" && method !== "HEAD") return answer(405, "only GET is served\n");
    scrape().then(
      (text) => answer(200, text),
      (error: unknown) => job.fail(error),
    );
  };
}

function endpointOf(listen: unknown): [host: string, port: number] {
  const [, inBrackets, plain, port] = /^(?:(?:\[(.+)\]|([^:[\]]*)):)?(\d{1,5})$/.exec(String(listen)) ?? [];
  if (Number(port) <= 0xffff) return [inBrackets ?? (plain || LOOPBACK), Number(port)];
  throw new OptionError(
    (option) =>
      `expected ${option("listen")} to be a port, or an address and a port such as 127.0.0.1:9464, found ${String(listen)}`,
  );
}
