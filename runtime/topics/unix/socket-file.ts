import { once } from "node:events";
import { chmodSync, lstatSync, rmSync, statSync } from "node:fs";
import { connect, type Server } from "node:net";
import { dirname, isAbsolute } from "node:path";
import { refuseArgument } from "../../calls/options.js";
import { LayoutError, type ErrorCode } from "../../records/layout-error.js";
import { failure } from "../messages/failure.js";
import { identityOf, type SchemaFile, StatedFile } from "./schema-file.js";

/** `sun_path` less its NUL. Node 20 cuts a longer path short without a word. */
const LONGEST_PATH = 107;

export const errnoOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

export function socketPath(topic: string, path: string | undefined): string {
  if (typeof path !== "string" || path === "" || path.includes("\0")) {
    refuseArgument(topic, "path", "a socket's path, in the schema or at open", path);
  }
  // Node takes a name that looks like a number for a TCP port.
  const spelled = isAbsolute(path) || Number.isNaN(Number(path)) ? path : `./${path}`;
  if (Buffer.byteLength(spelled) > LONGEST_PATH) refuseArgument(topic, "path", `at most ${LONGEST_PATH} bytes`, path);
  return spelled;
}

export function socketFailure(topic: string, what: string, error: unknown): LayoutError {
  const code: ErrorCode = ["EACCES", "EPERM"].includes(errnoOf(error) ?? "") ? "PERMISSION_DENIED" : "SYSTEM_ERROR";
  return failure(topic, what, error, code);
}

/** Listens at `path`, in place of a socket that a dead writer left there. */
export async function listenAt(
  topic: string,
  server: Server,
  path: string,
  mode: number,
  schemaFile: SchemaFile,
): Promise<void> {
  try {
    // libuv would report a missing folder as a lack of permission.
    statSync(dirname(path));
    await removeIfStale(topic, path);
    schemaFile.write();
    await once(server.listen({ path, exclusive: true }), "listening");
    // No connection is accepted before this, because "listening" comes ahead of any I/O.
    chmodSync(path, mode);
    schemaFile.write();
  } catch (error) {
    server.close();
    // The schema's file is then the winner's. Should it still be this one, it says nothing once it is empty.
    if (errnoOf(error) !== "EADDRINUSE") schemaFile.remove();
    schemaFile.close(true);
    if (errnoOf(error) === "EADDRINUSE") throw busy(topic, path);
    throw socketFailure(topic, `cannot listen at ${path}`, error);
  }
}

function busy(topic: string, path: string): LayoutError {
  return new LayoutError("RING_BUSY", `${topic}: another writer is listening at ${path}`);
}

async function removeIfStale(topic: string, path: string): Promise<void> {
  const look = () => lstatSync(path, { bigint: true, throwIfNoEntry: false });
  const found = look();
  if (!found) return;
  if (!found.isSocket()) {
    throw new LayoutError("LAYOUT_MISMATCH", `${topic}: expected a socket or nothing at ${path}, found another file`);
  }
  if (await isListening(path)) throw busy(topic, path);
  // Another writer may have taken its place meanwhile.
  const now = look();
  if (now?.ino === found.ino && now.ctimeNs === found.ctimeNs) rmSync(path, { force: true });
}

async function isListening(path: string): Promise<boolean> {
  const stated = StatedFile.beside(path, identityOf(path));
  const isHeld = stated?.statement.socket !== undefined && stated.isHeld();
  stated?.close();
  if (isHeld) return true;
  // Only now, since its writer takes the probe for a reader, and may send it records.
  const probe = connect({ path });
  try {
    await once(probe, "connect");
    return true;
  } catch (error) {
    // EAGAIN is a listener with a full backlog.
    if (["EAGAIN", "ECONNREFUSED", "ENOENT"].includes(errnoOf(error) ?? "")) return errnoOf(error) === "EAGAIN";
    throw error;
  } finally {
    probe.destroy();
  }
}
