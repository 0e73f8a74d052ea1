// Where a bridge from a stream is to go on. docs/transports.md specifies the file, which later releases must read.
import { closeSync, constants, fdatasyncSync, fstatSync, openSync, readFileSync, writeSync } from "node:fs";
import { attempt } from "../../generator/common/failure.js";
import { LayoutError } from "../../runtime/topics/index.js";

export interface Mark {
  /** The sequence number of the first record that the destination has not confirmed. */
  readonly next: bigint;
  /** No message before that one was stored later than this, in Unix milliseconds by the server's clock. */
  readonly time: number;
}

interface Stored {
  readonly version: 1;
  readonly stream: string;
  readonly subject: string;
  readonly next: string;
  readonly time: number;
}

type Origin = Pick<Stored, "stream" | "subject">;

const LONGEST_FILE = 65536;
/** Each text is padded to one length, so that one write replaces the last. */
const ROOM_FOR_NUMBERS = 96;
// It may lie in /dev/shm, where anyone can plant a link or a pipe.
const FLAGS = constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW;

export class Bookmark {
  readonly path: string;
  /** What an earlier bridge left. */
  readonly found: Mark | undefined;
  private readonly origin: Origin;
  private readonly fd: number;

  /** Makes the file, empty, unless it is there. */
  constructor(path: string, origin: Origin) {
    this.path = path;
    this.origin = origin;
    this.fd = attempt(`keep the position in ${path}`, () => openSync(path, FLAGS, 0o600));
    try {
      this.found = this.read();
    } catch (error) {
      closeSync(this.fd);
      throw error;
    }
  }

  save({ next, time }: Mark): void {
    const stored: Stored = { version: 1, ...this.origin, next: String(next), time: Math.ceil(time) };
    const text = `${JSON.stringify(stored).padEnd(JSON.stringify(this.origin).length + ROOM_FOR_NUMBERS)}\n`;
    attempt(`keep the position in ${this.path}`, () => writeSync(this.fd, text, 0));
  }

  close(): void {
    try {
      attempt(`keep the position in ${this.path}`, () => fdatasyncSync(this.fd));
    } finally {
      closeSync(this.fd);
    }
  }

  private read(): Mark | undefined {
    const refuse = (cause: string): never => {
      throw new LayoutError("FILE_EXISTS", `${this.path} ${cause}, so it cannot hold this bridge's position`);
    };
    const status = fstatSync(this.fd);
    if (!status.isFile() || status.uid !== process.geteuid!()) refuse("is not a file of this user's");
    if (status.size === 0) return undefined;
    const stored = status.size > LONGEST_FILE ? undefined : parse(readFileSync(this.fd, "utf8"));
    if (!stored) return refuse("holds something else");
    if (stored.stream !== this.origin.stream || stored.subject !== this.origin.subject) {
      refuse(`is for ${stored.subject} in the stream ${stored.stream}`);
    }
    return { next: BigInt(stored.next), time: stored.time };
  }
}

function parse(text: string): Stored | undefined {
  try {
    const stored = JSON.parse(text) as Stored;
    return stored.version === 1 && /^\d+$/.test(stored.next) && typeof stored.time === "number" ? stored : undefined;
  } catch {
    return undefined;
  }
}
