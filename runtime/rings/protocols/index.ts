import { LayoutError } from "../../records/layout-error.js";
import type { ProtocolSpec } from "../layout.js";
import type { OpenLayout } from "../open/geometry.js";
import { busProtocol } from "./bus/protocol.js";
import { cursorProtocol } from "./cursor/protocol.js";
import { lengthProtocol } from "./length/protocol.js";
import type { Protocol } from "./protocol.js";
import { stampProtocol } from "./stamp/protocol.js";

const protocols: Partial<Record<ProtocolSpec["kind"], Protocol>> = {
  cursor: cursorProtocol,
  length: lengthProtocol,
  stamp: stampProtocol,
};

export function protocolOf({ name, protocol: { kind }, bus }: OpenLayout): Protocol {
  if (bus) return busProtocol;
  const protocol = Object.hasOwn(protocols, kind) ? protocols[kind] : undefined;
  if (protocol) return protocol;
  throw new LayoutError("UNSUPPORTED", `${name} commits by ${kind}, which this release of layoutgen does not know`);
}
