import { aBoolean, anInteger, checkOptions, refuseArgument } from "../calls/options.js";
import { LiveData } from "../memory/live-data.js";
import { BytesEditor } from "../records/bytes-editor.js";
import { BytesView } from "../records/bytes-view.js";
import { LayoutError } from "../records/layout-error.js";
import { Lease } from "../records/lease.js";
import { locate } from "../storage/location.js";
import { attach } from "../storage/storage.js";

/** Which part of a file `mapFile` maps, and how. */
export interface MapFileOptions {
  /** Where the bytes start in the file. Default: 0. */
  readonly offset?: number | undefined;
  /** How many bytes. Default: all that follow. */
  readonly length?: number | undefined;
  /** Give a `BytesEditor`, whose stores go to the file. Default: false. */
  readonly write?: boolean | undefined;
}

/** What `mapFile` gives. */
export interface MappedFile<Bytes extends BytesView = BytesView> {
  /** The file's bytes as they are at each moment. They and all views of them are valid until `close`. */
  readonly bytes: Bytes;
  /** Unmaps the file, after which its views throw. */
  readonly close: () => void;
  [Symbol.dispose](): void;
}

const NAME = "mapFile";

/** Maps a file that exists, for `view` and `scan`. Each aligned number is read whole, and nothing larger is. */
export function mapFile(path: string, options: MapFileOptions & { readonly write: true }): MappedFile<BytesEditor>;
export function mapFile(path: string, options?: MapFileOptions): MappedFile;
export function mapFile(path: string, options: MapFileOptions = {}): MappedFile {
  checkOptions(NAME, options, { offset: anInteger(0), length: anInteger(1), write: aBoolean });
  if (typeof path !== "string") refuseArgument(NAME, "path", "a string", path);
  const { offset = 0, length, write = false } = options;

  // Mapped from the start of a word, so that what is aligned in the file is aligned here.
  const lead = offset % 8;
  const where = { path, offset: offset - lead, length: length && lead + length };
  const location = locate({ owner: NAME, noun: "file" }, where);
  const attachment = attach(location, { writable: write, prefault: false, hugePages: false });
  const { memory } = attachment;
  if (memory.length <= lead) {
    attachment.close();
    throw new LayoutError("OUT_OF_BOUNDS", `${NAME}: ${path} ends before offset ${offset}`);
  }
  const refuseTruncated = (): never => {
    throw new LayoutError("RING_RESET", `${NAME}: ${path} was truncated; map it again`);
  };
  const lease = new Lease(new LiveData(memory, refuseTruncated));
  const close = (): void => {
    lease.revoke();
    attachment.close();
  };
  return { bytes: new (write ? BytesEditor : BytesView)(lease, lead, memory.length), close, [Symbol.dispose]: close };
}
