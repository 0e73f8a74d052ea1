// Prometheus's text format, version 0.0.4.
import { printableLines } from "../../generator/common/printable.js";
import { HELP, type Labels, type Sample } from "./samples.js";

export const CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

/** The format has no escape for other control characters, and this may be printed on a terminal. */
const quoted = (text: string): string => `"${printableLines(text).replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

const spell = (labels: Labels): string =>
  Object.entries(labels)
    .map(([key, value]) => `${key}=${quoted(value)}`)
    .join();

export function expositionOf(samples: readonly Sample[]): string {
  const lines = Object.entries(HELP).flatMap(([metric, help]) => {
    const name = `layoutgen_${metric}`;
    const own = samples
      .filter(([each]) => each === metric)
      .map(([, labels, value]) => `${name}{${spell(labels)}} ${value}`);
    const type = metric.endsWith("_total") ? "counter" : "gauge";
    return own.length > 0 ? [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...own] : [];
  });
  return lines.map((line) => `${line}\n`).join("");
}
