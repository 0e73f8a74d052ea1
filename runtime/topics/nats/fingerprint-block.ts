// Without a stream, nearly every message of a writer has the same headers. The client would spell and parse them for
// each, which takes as long as all the rest of a message.
import type { MsgHdrs } from "@nats-io/transport-node";
import type { CoreClient } from "./client.js";
import { FINGERPRINT_HEADER } from "./schemas.js";

export function headersWith(client: CoreClient, fingerprint: string): MsgHdrs {
  const headers = client.headers();
  headers.set(FINGERPRINT_HEADER, fingerprint);
  return headers;
}

/** The headers that hold a fingerprint and nothing else. */
export class FingerprintBlock {
  readonly fingerprint: string;
  /** They are spelled already, so they must not be changed. */
  readonly headers: MsgHdrs;
  private readonly bytes: Uint8Array;
  private received: Uint8Array = new Uint8Array(0);

  constructor(client: CoreClient, fingerprint: string) {
    const headers = headersWith(client, fingerprint) as InstanceType<CoreClient["MsgHdrsImpl"]>;
    const bytes = headers.encode();
    headers.encode = () => bytes;
    this.fingerprint = fingerprint;
    this.headers = headers;
    this.bytes = bytes;
  }

  /**
   * Whether these are the headers of the message with this payload, which the client leaves where it arrived. One without
   * headers follows a line of the protocol, and never an empty line.
   */
  precedes({ buffer, byteOffset }: Uint8Array): boolean {
    const { bytes } = this;
    const start = byteOffset - bytes.length;
    if (start < 0) return false;
    if (this.received.buffer !== buffer) this.received = new Uint8Array(buffer);
    const { received } = this;
    for (let at = 0; at < bytes.length; at++) if (received[start + at] !== bytes[at]) return false;
    return true;
  }
}
