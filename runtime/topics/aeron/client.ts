import { sleep } from "../../host/host.js";
import { loadAcquire } from "../../memory/ordering.js";
import { type ErrorCode, LayoutError } from "../../records/layout-error.js";
import { copy } from "../../records/memory.js";
import { openSink } from "../../rings/open-sink.js";
import { attachWriter } from "../../rings/open/attach.js";
import type { RingSink } from "../../rings/sink.js";
import type { Attachment } from "../../storage/provider.js";
import { ControlFile, type DriverPlace } from "./control-file.js";
import type { Counter } from "./counters.js";
import { encode, type Message, type Values } from "./fields.js";
import { Notices } from "./notices.js";
import { CloseClient, CounterType, Refusal, RefusalCode, ToDriver } from "./structures.js";

export interface Stream {
  readonly channel: string;
  readonly stream: number;
}

/** The commands that add and remove a publication or a subscription, and the reply to the first. */
export interface Role<Ready extends Message> {
  readonly add: Message;
  readonly ready: Ready;
  readonly remove: Message;
}

const LOOK_MS = 250;
const REPLY_POLL_MS = 1;
const REFUSALS: Readonly<Record<number, ErrorCode>> = {
  [RefusalCode.invalid_channel]: "INVALID_ARGUMENT",
  [RefusalCode.storage_space]: "NO_SPACE",
};

/** A client of the driver, with one publication or subscription. Once it has failed it has left, and stays failed. */
export class Client {
  readonly control: ControlFile;
  /** The id of its publication or subscription. */
  readonly registration: bigint;
  readonly notices: Notices;
  failure: LayoutError | undefined = undefined;
  onFailure: (() => void) | undefined = undefined;
  /** Whether the driver shut down while it had this client, and so left its logs as they were. */
  hasOutlivedDriver = false;
  private readonly id: bigint;
  private readonly commands: RingSink;
  private readonly attention: Int32Array;
  private seenAttention = 0;
  private heartbeat: Counter | undefined = undefined;
  /** A mapping for the heartbeat alone, which beats until it is closed. */
  private beating: Attachment | undefined = undefined;
  private removal: Message | undefined = undefined;
  private timer: NodeJS.Timeout | undefined = undefined;
  private takesNotices = true;
  private hasLeft = false;

  /** If `use` fails, it closes the client. */
  static async open<End>(place: DriverPlace, use: (client: Client) => Promise<End>): Promise<End> {
    const control = new ControlFile(place);
    let opened: { close(): void }[] = [control];
    try {
      const notices = new Notices(control);
      opened.push(notices);
      const ring = await attachWriter(control.toDriver.shape, control.toDriver.location, { prefault: false });
      const client = new Client(control, openSink(ring, { blocks: false, blockTimeout: 0, idle: "backoff" }), notices);
      opened = [client];
      return await use(client);
    } catch (error) {
      for (const each of opened) each.close();
      throw error;
    }
  }

  private constructor(control: ControlFile, commands: RingSink, notices: Notices) {
    this.control = control;
    this.notices = notices;
    this.commands = commands;
    this.id = control.nextId();
    this.registration = control.nextId();
    this.attention = control.memory.attention;
    control.memory.keepAttentive();
  }

  /** Gives the driver's reply. From then on a native thread tells the driver that this client is alive. */
  async register<Ready extends Message & { fields: { id: { at: number; size: 8 } } }>(
    role: Role<Ready>,
    stream: Stream,
    signal: AbortSignal | undefined,
  ): Promise<Values<Ready>> {
    const { control, notices, registration } = this;
    let reply: Values<Ready> | undefined;
    notices.on(role.ready, (notice) => void (notice.id === registration && (reply = notice)));
    notices.on(Refusal, ({ id, code, message }) => {
      if (id !== registration) return;
      const what = `stream ${stream.stream} on ${JSON.stringify(stream.channel)}`;
      throw control.error(REFUSALS[code] ?? "TRANSPORT_FAILED", `refused ${what}: ${message.trim()}`);
    });

    const deadline = performance.now() + control.place.driverTimeout;
    for (let isSent = false; reply === undefined; notices.take()) {
      signal?.throwIfAborted();
      const fault = control.fault();
      if (fault) throw new LayoutError("RING_NOT_FOUND", fault.message);
      if (performance.now() > deadline) {
        throw control.error("TIMEOUT", `did not answer within ${control.place.driverTimeout} ms`);
      }
      isSent ||= this.trySend(role.add, { ...stream, id: registration, registration: 0n });
      await sleep(REPLY_POLL_MS);
    }
    this.removal = role.remove;
    this.startHeartbeat();
    this.timer = setInterval(() => this.look(), LOOK_MS).unref();
    return reply;
  }

  /** For one who needs no more than its reply, and so cannot fall behind. Unmapping them would slow V8 down. */
  ignoreNotices(): void {
    this.takesNotices = false;
  }

  /** Takes the notices, and sets `failure` if there is one. It is a few loads, but for twice a second. */
  look(): void {
    if (this.hasLeft) return;
    try {
      if (this.takesNotices) this.notices.take();
      if (loadAcquire(this.attention, 0) !== this.seenAttention || !this.heartbeat!.isHeld()) this.lookAround();
    } catch (error) {
      if (!(error instanceof LayoutError)) throw error;
      this.fail(error);
    }
  }

  check(): void {
    this.look();
    if (this.failure) throw this.failure;
  }

  /** Leaves the driver, so that nobody waits for this client. Gives the first failure. */
  fail(error: LayoutError): LayoutError {
    if (this.failure) return this.failure;
    this.failure = error;
    this.leave();
    this.onFailure?.();
    return error;
  }

  close(): void {
    this.leave();
    this.control.close();
  }

  private startHeartbeat(): void {
    const heartbeat = this.control.counters.find(CounterType.client_heartbeat, this.id);
    if (!heartbeat) throw this.eviction();
    this.heartbeat = heartbeat;
    this.beating = this.control.mapAgain();
    // A process that was stopped for long enough would otherwise beat in what is now another program's counter.
    this.beating.memory.keepTime(heartbeat.valueAt, false, { at: heartbeat.keyAt, value: heartbeat.keyWord });
  }

  private lookAround(): void {
    this.seenAttention = loadAcquire(this.attention, 0);
    const fault = this.control.fault();
    const isHeld = this.heartbeat!.isHeld();
    this.hasOutlivedDriver = isHeld && this.control.isShutDown;
    if (fault || !isHeld) throw fault ?? this.eviction();
  }

  private eviction(): LayoutError {
    return this.control.error("EVICTED", "has dropped this client, whose process was silent; open the topic again");
  }

  private leave(): void {
    if (this.hasLeft) return;
    this.hasLeft = true;
    clearInterval(this.timer);
    const wasDropped = this.heartbeat?.isHeld() === false;
    // First, because the driver closes a client by zeroing its heartbeat.
    this.beating?.close();
    this.notices.close();
    try {
      const { control, removal, registration } = this;
      if (removal && !wasDropped) this.trySend(removal, { id: control.nextId(), registration, flags: 0n });
      this.trySend(CloseClient, { id: control.nextId() });
    } catch (error) {
      // A driver that cannot be told is gone, or will find the client silent.
      if (!(error instanceof LayoutError)) throw error;
    } finally {
      this.commands.close();
    }
  }

  private trySend(command: Message, values: Record<string, number | bigint | string>): boolean {
    const { commands } = this;
    const bytes = encode(command, { ...values, client: this.id });
    const at = commands.reserve(bytes.byteLength, false);
    if (at < 0) return false;
    commands.data.setInt32(commands.headerAt(at) + ToDriver.framing.pad.field.at, command.type, true);
    copy(bytes, 0, commands.data, at, bytes.byteLength);
    return commands.commit(bytes.byteLength, false);
  }
}
