// Record n of each kind of payload. Every byte follows from n, so that a torn record shows. Other processes import this.
const textOf = (n) => String.fromCharCode(97 + (n % 26)).repeat(n % 14);

function bytesOf(n) {
  const bytes = Buffer.alloc(4 + (n % 13), n);
  bytes.writeUInt32LE(n);
  return bytes;
}

export const PAYLOAD_SCHEMA = {
  records: {
    Flat: { packing: "packed", fields: { n: "u32", half: "f64" } },
    Variable: { fields: { n: "u32", text: { repr: "string", len_prefix: "u8" } } },
    Even: { packing: "packed", fields: { kind: "u8", n: "u32" } },
    Odd: { packing: "packed", fields: { kind: "u8", n: "u32", half: "f64" } },
  },
  unions: { Either: { tag: "kind", cases: { 1: "Even", 2: "Odd" } } },
};

/** `write` fills record n in place, and calls `midway` when it is half done. `read` gives n, or NaN if it is not whole. */
export const PAYLOADS = {
  flat: {
    type: "Flat",
    valueAt: (n) => ({ n, half: n / 2 }),
    write: (writer, n, midway) =>
      writer.write((record) => {
        record.n = n;
        midway?.();
        record.half = n / 2;
      }),
    read: ({ n, half }) => (half === n / 2 ? n : NaN),
  },
  variable: {
    type: "Variable",
    valueAt: (n) => ({ n, text: textOf(n) }),
    write: (writer, n, midway) =>
      writer.write(20, (record) => {
        record.n = n;
        midway?.();
        record.text = textOf(n);
      }),
    read: ({ n, text }) => (text === textOf(n) ? n : NaN),
  },
  union: {
    type: "Either",
    valueAt: (n) => (n % 2 ? { $type: "Odd", n, half: n / 2 } : { $type: "Even", n }),
    write: (writer, n, midway) =>
      writer.cases[n % 2 ? "Odd" : "Even"].write((record) => {
        record.n = n;
        midway?.();
        if (n % 2) record.half = n / 2;
      }),
    read: ({ $type, n, half }) => ((n % 2 ? $type === "Odd" && half === n / 2 : $type === "Even") ? n : NaN),
  },
  bytes: {
    type: "bytes",
    valueAt: bytesOf,
    write: (writer, n, midway) =>
      writer.write(20, (editor) => {
        editor.writeUInt32LE(n, 0);
        midway?.();
        editor.set(bytesOf(n));
        return bytesOf(n).length;
      }),
    read: (view) =>
      view.length >= 4 && bytesOf(view.readUInt32LE(0)).equals(view.toBytes()) ? view.readUInt32LE(0) : NaN,
  },
};
