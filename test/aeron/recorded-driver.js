// Plays the part of the driver from the files that it wrote. The offsets are Aeron's, and owe nothing to the schema.
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { projectPath, scratchFolder } from "../support/scratch.js";

export const TERM = 65536;
export const METADATA_AT = 3 * TERM;
export const FIRST_FRAME_AT = 2 * TERM + 53248;

const unpacked = new Map();

/** A copy of one of a case's files. */
export function vector(name, file) {
  const path = projectPath(`test/vectors/aeron/${name}/${file}`);
  if (!unpacked.has(path))
    unpacked.set(path, file.endsWith(".br") ? brotliDecompressSync(readFileSync(path)) : readFileSync(path));
  return Buffer.from(unpacked.get(path));
}

export function placesIn(cnc) {
  const notices = 128 + cnc.readInt32LE(4);
  const metadata = notices + cnc.readInt32LE(8);
  const values = metadata + cnc.readInt32LE(12);
  const counterOf = (label) => (cnc.indexOf(label, metadata) - metadata - 132) / 512;
  return {
    commandTail: notices - 768 + 128,
    heartbeat: notices - 768 + 640,
    notices,
    noticeTail: metadata - 128,
    metadataOf: (label) => metadata + 512 * counterOf(label),
    valueOf: (label) => values + 128 * counterOf(label),
    /** Where the first notice of a type starts, after its header. */
    noticeOf(type) {
      let at = notices;
      while (cnc.readInt32LE(at + 4) !== type) at += (cnc.readInt32LE(at) + 7) & -8;
      return at + 8;
    },
  };
}

function withFile(path, use) {
  const fd = openSync(path, "r+");
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

export const patch = (path, at, bytes) => withFile(path, (fd) => writeSync(fd, bytes, 0, bytes.length, at));

export function peek(path, at, length) {
  const bytes = Buffer.alloc(length);
  withFile(path, (fd) => readSync(fd, bytes, 0, length, at));
  return bytes;
}

const ZEROS = Buffer.alloc(65536);

/** Nearly all of a cnc.dat is zeros. */
function patchSparsely(path, bytes, from) {
  for (let at = from; at < bytes.length; at += ZEROS.length) {
    const piece = bytes.subarray(at, at + ZEROS.length);
    if (!piece.equals(ZEROS)) patch(path, at, piece);
  }
}

/** It answers the first command. `damage` may change `before`, `after` and `log`, or replace them. */
export function recordedDriver(name, damage = () => {}) {
  const dir = scratchFolder();
  const logName = readdirSync(projectPath(`test/vectors/aeron/${name}`), { recursive: true }).find((file) =>
    file.includes("logbuffer"),
  );
  const files = {
    before: vector(name, "cnc-before.br"),
    after: vector(name, "cnc-after.br"),
    log: vector(name, logName),
  };
  const places = placesIn(files.after);
  const tail = files.before.readInt32LE(places.commandTail);
  files.before.writeBigInt64LE(BigInt(Date.now()), places.heartbeat);
  damage(files, places);

  const [cnc, log] = [join(dir, "cnc.dat"), join(dir, logName.replace(/\.br$/, ""))];
  writeFileSync(cnc, "");
  truncateSync(cnc, files.before.length);
  patchSparsely(cnc, files.before, 0);
  mkdirSync(dirname(log));
  if (files.log) writeFileSync(log, files.log);
  const watch = setInterval(() => {
    if (peek(cnc, places.commandTail, 4).readInt32LE() === tail) return;
    clearInterval(watch);
    if (files.after) patchSparsely(cnc, files.after, places.notices);
  }, 1);
  onTestFinished(() => clearInterval(watch));
  return {
    dir,
    cnc,
    log,
    places,
    /** Those that the client has sent, with their headers. */
    commands() {
      const ring = peek(cnc, 128 + tail, peek(cnc, places.commandTail, 4).readInt32LE() - tail);
      const commands = [];
      for (let at = 0; at < ring.length; at += (ring.readInt32LE(at) + 7) & -8)
        commands.push(ring.subarray(at, at + ring.readInt32LE(at)));
      return commands;
    },
  };
}
