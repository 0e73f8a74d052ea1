// Small layouts that a test changes one key of.
import { entries } from "./support.js";

export const cursor = (at, rest = "") => `{ at: ${at}, repr: atomic_u64, ${rest} }`;
const LOSSLESS = `{ published: ${cursor(0)}, consumed: ${cursor(8)} }`;
export const OVERWRITING = `{ published: ${cursor(0)} }`;

const RECORDS = `records:
  Head: { packing: packed, fields: { len: i32, type: i32, crc: u32, small: u16, real: f32, seq: { repr: u64, fill: sequence } } }
  Tick: { fields: { id: u64, price: f64 } }
  Note: { fields: { text: { repr: string, len_prefix: u8 } } }
  Empty: { fields: {} }
`;

const framing = (defaults) => (changes) => `{ ${entries(defaults, changes)} }`;
export const prefixed = framing({ kind: "byte_records", len_prefix: "u32", align: 8, pad_sentinel: "0xFFFFFFFF" });
export const indexed = framing({
  kind: "indexed",
  record_header: "Head",
  offset: "type",
  length: "len",
  payload_at: 4096,
});
export const headed = framing({
  kind: "byte_records",
  record_header: "Head",
  length: "len",
  length_includes_header: true,
  align: 8,
  pad_field: "{ field: type, value: -1, extent: length }",
});

/** What the changes make necessary. */
function needs(changes) {
  const unmarked = Object.entries(changes).map(([key, value]) => [key.replace("»", ""), value]);
  const { cursors = LOSSLESS, overflow, framing = "", ...others } = Object.fromEntries(unmarked);
  const overwrites = overflow ? overflow.includes("lap_detect") : !/consumed:/.test(cursors);
  const isByCursor = !/commit: »?(stamp|length)|indexed/.test(framing) && !cursors.includes("claimed");
  return overwrites && isByCursor && !("in_flight" in others) ? { in_flight: "record" } : {};
}

/** A schema with the layout `L`: lossless slots, but for the changes. */
export function layout(changes = {}) {
  const usual = { data_at: 64, cursors: LOSSLESS, framing: "{ kind: slots }", ...needs(changes) };
  return `${RECORDS}ring_layouts:\n  L: { ${entries(usual, changes)} }\n`;
}
