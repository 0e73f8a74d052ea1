import type { Result } from "./report.js";

const ROW = 26;
const LABELS = 330;
const BARS = 380;

/** Each result's median as a bar, with a line for its range. They share a unit. */
export function barChart(results: readonly Result[]): string {
  const scale = BARS / Math.max(...results.map(({ highest }) => highest));
  const x = (value: number): string => (LABELS + value * scale).toFixed(1);
  const rows = results.map(({ label, median, lowest, highest, unit, against }, n) => {
    const y = 20 + n * ROW;
    return [
      `<text x="${LABELS - 10}" y="${y + 4}" text-anchor="end">${label.replaceAll("`", "")}</text>`,
      `<rect x="${LABELS}" y="${y - 9}" width="${(median * scale).toFixed(1)}" height="18" fill="${against ? "#5b9bd5" : "#aaa"}"/>`,
      `<path d="M${x(lowest)} ${y}H${x(highest)}" stroke="#222"/>`,
      `<text x="${x(highest)}" dx="6" y="${y + 4}">${median.toPrecision(3)} ${unit}</text>`,
    ].join("");
  });
  const size = `width="${LABELS + BARS + 100}" height="${results.length * ROW + 14}"`;
  const open = `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13">`;
  return [open, `<rect ${size} fill="#fff"/>`, ...rows, "</svg>\n"].join("\n");
}
