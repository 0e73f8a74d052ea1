import { closeSync, openSync, writeSync } from "node:fs";

/** Writes into a file in place, as a process that has it mapped would. */
export function overwrite(path, bytes, at = 0) {
  const fd = openSync(path, "r+");
  writeSync(fd, bytes, 0, bytes.length, at);
  closeSync(fd);
}

/** The bytes of an empty ForeignRing. */
export function foreignRing({ capacity = 4096, magic = 0x52494e47464d5431n, version = 1, published = 0n } = {}) {
  const image = Buffer.alloc(128 + capacity);
  image.writeBigUInt64LE(magic, 0);
  image.writeUInt32LE(version, 8);
  image.writeUInt32LE(capacity, 12);
  image.writeBigUInt64LE(published, 64);
  return image;
}

function withCursors(size, dataAt, capacity, offsets) {
  const buffer = new SharedArrayBuffer(size);
  const bytes = Buffer.from(buffer);
  const ring = { where: { buffer }, bytes, data: bytes.subarray(dataAt, dataAt + capacity) };
  for (const [role, at] of Object.entries(offsets)) {
    Object.defineProperty(ring, role, {
      get: () => Number(bytes.readBigUInt64LE(at)),
      set(position) {
        bytes.writeBigUInt64LE(BigInt(position), at);
      },
    });
  }
  return ring;
}

/** Memory for a layout of bare.yaml, with a property for each cursor, so that a test can play either side. */
export const bareRing = (capacity) =>
  withCursors(64 + capacity, 64, capacity, { published: 0, consumed: 8, claimed: 16, newest: 24 });

/** The same for Agrona's one-to-one and many-to-one rings. */
export const agronaQueue = (capacity) =>
  withCursors(capacity + 768, 0, capacity, {
    claimed: capacity + 128,
    consumedCache: capacity + 256,
    consumed: capacity + 384,
  });

/** The frames between two positions of an Agrona ring. Padding has only its place and size, its bytes being free. */
export function agronaFrames(data, from, to) {
  const frames = [];
  for (let position = from; position < to;) {
    const index = position % data.length;
    const [length, type] = [data.readInt32LE(index), data.readInt32LE(index + 4)];
    if (length === 0) throw new Error(`there is no frame at ${position}`);
    const stride = Math.ceil(Math.abs(length) / 8) * 8;
    if (length < 0) frames.push({ position, unfinished: -length });
    else if (type === -1) frames.push({ position, padding: stride });
    else frames.push({ position, type, payload: data.toString("hex", index + 8, index + length) });
    position += stride;
  }
  return frames;
}
