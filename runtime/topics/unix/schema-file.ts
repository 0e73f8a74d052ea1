// A writer states its schema in a file beside its socket, so the bytes on the socket are the same for every peer. It
// empties the file when it has sent everything, which a reader that keeps it open can tell from the writer's death.
import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fstatSync,
  ftruncateSync,
  lstatSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { resolve } from "node:path";

interface Statement {
  readonly version: 1;
  /** Which socket it is about, since a killed writer leaves the file behind. Absent while the writer starts. */
  readonly socket?: string | undefined;
  /** Absent for raw bytes. */
  readonly schema?: string | undefined;
  readonly emptiedAtEnd?: boolean;
  /** The process and the descriptor by which its writer has it open. */
  readonly heldBy?: readonly [pid: number, fd: number];
}

const SUFFIX = ".schema";
const LONGEST_FILE = 16 * 2 ** 20;

/** It differs for each socket that is ever bound at a path. */
export function identityOf(socket: string): string | undefined {
  try {
    const { ino, mtimeNs } = statSync(socket, { bigint: true });
    return `${ino}:${mtimeNs}`;
  } catch {
    return undefined;
  }
}

/** The file beside a socket, held open. */
export class StatedFile {
  readonly statement: Statement;
  private readonly fd: number;

  private constructor(fd: number, statement: Statement) {
    this.fd = fd;
    this.statement = statement;
  }

  /** With an `identity`, only if the writer of that very socket has left it. */
  static beside(socket: string, identity?: string): StatedFile | undefined {
    let fd: number | undefined;
    try {
      fd = openSync((existsSync(socket) ? realpathSync(socket) : socket) + SUFFIX, constants.O_NONBLOCK);
      const status = fstatSync(fd);
      const statement = (status.isFile() &&
        status.size <= LONGEST_FILE &&
        JSON.parse(readFileSync(fd, "utf8"))) as Statement;
      const isStatement =
        statement.version === 1 &&
        (typeof statement.schema === "string" || (statement.schema === undefined && statement.emptiedAtEnd));
      if (isStatement && (identity === undefined || (statement.socket ?? identity) === identity))
        return new StatedFile(fd, statement);
    } catch {
      // Other programs leave none.
    }
    if (fd !== undefined) closeSync(fd);
    return undefined;
  }

  /** False also where its writer's process cannot be seen. */
  isHeld(): boolean {
    try {
      const [pid, fd] = this.statement.heldBy!;
      const [theirs, ours] = [statSync(`/proc/${Number(pid)}/fd/${Number(fd)}`), fstatSync(this.fd)];
      const isOurOwn = pid === process.pid && fd === this.fd;
      return !isOurOwn && theirs.ino === ours.ino && theirs.dev === ours.dev;
    } catch {
      return false;
    }
  }

  /** Once the connection has ended: whether the writer is known to have gone before it had sent everything. */
  wasCutShort(): boolean {
    return this.statement.emptiedAtEnd === true && fstatSync(this.fd).size > 0;
  }

  close(): void {
    closeSync(this.fd);
  }
}

/** A writer's own file. */
export class SchemaFile {
  private readonly socket: string;
  private readonly schema: string | undefined;
  private readonly mode: number;
  /** Of each time that it was written, since a reader may hold either. */
  private readonly descriptors: number[] = [];
  private isNamed = false;

  constructor(socket: string, schema: string | undefined, socketMode: number) {
    this.socket = resolve(socket);
    this.schema = schema;
    // Whoever may write to the socket may connect, and so must be able to read this.
    this.mode = 0o600 | ((socketMode & 0o022) << 1);
  }

  /** Call it before the socket is bound, so that no reader comes first, and again after. */
  write(): void {
    const file = this.socket + SUFFIX;
    const found = StatedFile.beside(this.socket);
    found?.close();
    if (!found && lstatSync(file, { throwIfNoEntry: false })?.size)
      throw new Error(`another kind of file is at ${file}`);

    const draft = `${file}.${randomUUID()}`;
    const fd = openSync(draft, "wx", 0o600);
    this.descriptors.push(fd);
    const socket = identityOf(this.socket);
    const statement: Statement = {
      version: 1,
      socket,
      schema: this.schema,
      emptiedAtEnd: true,
      heldBy: [process.pid, fd],
    };
    try {
      writeFileSync(fd, JSON.stringify(statement));
      fchmodSync(fd, this.mode);
      renameSync(draft, file);
      this.isNamed = true;
    } finally {
      rmSync(draft, { force: true });
    }
  }

  remove(): void {
    if (this.isNamed) rmSync(this.socket + SUFFIX, { force: true });
    this.isNamed = false;
  }

  /** Call it before the connections end. */
  close(isComplete: boolean): void {
    for (const fd of this.descriptors.splice(0)) {
      if (isComplete) ftruncateSync(fd);
      closeSync(fd);
    }
  }
}
