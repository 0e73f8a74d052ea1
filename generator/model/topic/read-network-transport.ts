import { readInteger } from "../../source/integers.js";
import { asScalar, List, type Mapping, type Scalar } from "../../source/nodes.js";
import { allOf, mapAll, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import type { TransportModel } from "../model.js";

/** `sun_path` has 108 bytes on Linux, and the last is a NUL. */
const LONGEST_SOCKET_PATH = 107;

export function readPath(path: Scalar): string {
  if (path.text === "" || path.text.includes("\0")) refuse(path, `${quote(path.text)} is not a path`);
  return path.text;
}

export function readUnix(body: Mapping): TransportModel {
  const path = body.scalar("path");
  if (!path) return { kind: "unix" };
  const length = Buffer.byteLength(readPath(path));
  if (length > LONGEST_SOCKET_PATH) {
    refuse(path, `a socket's path has at most ${LONGEST_SOCKET_PATH} bytes, and this one has ${length}`);
  }
  return { kind: "unix", path: path.text };
}

function readServers(body: Mapping): string[] | undefined {
  const written = body.get("servers");
  if (!written) return undefined;
  const servers = written instanceof List ? written.items : [written];
  if (servers.length === 0) refuse(written, "servers is empty; list at least one, or remove it");
  return mapAll(servers, (server) => {
    const { text } = asScalar(server);
    if (text.includes("@")) {
      refuse(server, "credentials do not belong in a schema; give them when opening the topic, or in the environment");
    }
    if (/^$|[\s,\p{Cc}]/u.test(text))
      refuse(server, `${quote(text)} is not one server's address, such as nats://host:4222`);
    return text;
  });
}

function readSubject(subject: Scalar): string {
  const { text } = subject;
  const tokens = text.split(".");
  if (tokens.includes("*") || tokens.includes(">")) {
    refuse(subject, `writers publish to the subject, so ${quote(text)} cannot have a wildcard`);
  }
  if (tokens.includes("") || /[\s\p{Cc}]/u.test(text)) {
    refuse(subject, `${quote(text)} is not a NATS subject, which is words joined by dots, with no spaces`);
  }
  return text;
}

function readStream(stream: Scalar | undefined): string | undefined {
  if (stream && /^$|[\s\p{Cc}.*>/\\]/u.test(stream.text)) {
    refuse(stream, `${quote(stream.text)} cannot name a stream: it must be one word without . * > / or \\`);
  }
  return stream?.text;
}

export function readNats(body: Mapping): TransportModel {
  const [servers, subject, stream] = allOf(
    () => readServers(body),
    () => readSubject(body.requiredScalar("subject")),
    () => readStream(body.scalar("stream")),
  );
  return { kind: "nats", ...(servers && { servers }), subject, ...(stream !== undefined && { stream }) };
}

/** What follows the medium is for the driver to judge. */
function readChannel(channel: Scalar): string {
  if (/^(aeron-spy:)?aeron:(ipc|udp)(\?[^\p{Cc}]*)?$/u.test(channel.text)) return channel.text;
  refuse(channel, `${quote(channel.text)} is not a channel, such as aeron:ipc or aeron:udp?endpoint=host:40123`);
}

function readStreamId(stream: Scalar): number {
  const id = readInteger(stream);
  if (id !== BigInt.asIntN(32, id)) refuse(stream, `a stream's id is a signed 32-bit integer, and ${id} is not`);
  return Number(id);
}

export function readAeron(body: Mapping): TransportModel {
  const [channel, stream] = allOf(
    () => readChannel(body.requiredScalar("channel")),
    () => readStreamId(body.requiredScalar("stream")),
  );
  return { kind: "aeron", channel, stream };
}

export function readAdapter(body: Mapping): TransportModel {
  const subject = body.requiredScalar("subject");
  if (subject.text === "") refuse(subject, "the subject is empty");
  return { kind: "adapter", subject: subject.text };
}
