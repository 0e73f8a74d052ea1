// cnc.dat, through which the driver and its clients reach each other.
import { join } from "node:path";
import { loadAcquire } from "../../memory/ordering.js";
import type { SharedMemory } from "../../memory/shared-memory.js";
import { type ErrorCode, LayoutError } from "../../records/layout-error.js";
import { HeartbeatWatch } from "../../rings/heartbeat.js";
import { isPowerOfTwo } from "../../rings/integers.js";
import type { RingLayout } from "../../rings/layout.js";
import type { RingShape } from "../../rings/open/geometry.js";
import { locate, type Location } from "../../rings/open/location.js";
import type { Attachment } from "../../storage/provider.js";
import { attach } from "../../storage/storage.js";
import { Counters, lowWordOf } from "./counters.js";
import { decode } from "./fields.js";
import { Control, CounterValue, ToClients, ToDriver, ToDriverTrailer } from "./structures.js";

export interface DriverPlace {
  readonly topic: string;
  readonly dir: string;
  readonly driverTimeout: number;
}

/** One of the two Agrona buffers in the file. */
export interface Lane {
  readonly shape: RingShape;
  readonly location: Location;
}

const MAJOR_VERSION = 0;
const SHUT_DOWN = -1;

export class ControlFile {
  readonly place: DriverPlace;
  readonly memory: SharedMemory;
  readonly toDriver: Lane;
  readonly toClients: Lane;
  readonly counters: Counters;
  private readonly attachment: Attachment;
  private readonly ids: BigUint64Array;
  private readonly heartbeat: BigUint64Array;
  private readonly watch = new HeartbeatWatch();

  /** Throws `RING_NOT_FOUND` unless a driver is running. */
  constructor(place: DriverPlace) {
    this.place = place;
    this.attachment = this.map();
    this.memory = this.attachment.memory;
    try {
      const lengths = this.readHeader();
      const toClientsAt = Control.size + lengths.to_driver_length;
      const trailerAt = toClientsAt - ToDriverTrailer.size;
      this.toDriver = this.lane(ToDriver, Control.size, lengths.to_driver_length);
      this.toClients = this.lane(ToClients, toClientsAt, lengths.to_clients_length);
      const countersAt = toClientsAt + lengths.to_clients_length;
      this.counters = new Counters(
        this.memory,
        countersAt,
        lengths.counter_metadata_length,
        lengths.counter_values_length,
      );
      this.ids = this.memory.wideWord(trailerAt + ToDriverTrailer.fields.next_id.at);
      this.heartbeat = this.memory.wideWord(trailerAt + ToDriverTrailer.fields.heartbeat_ms.at);
      if (this.lastBeat() === 0) throw this.error("RING_NOT_FOUND", "is still starting");
      const fault = this.fault();
      if (fault) throw new LayoutError("RING_NOT_FOUND", fault.message);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get isShutDown(): boolean {
    return this.lastBeat() === SHUT_DOWN;
  }

  /** No two of a driver's clients, commands and logs have the same. */
  nextId(): bigint {
    const id = Atomics.add(this.ids, 0, 1n);
    // A freed counter's key is zeros, which must not pass for ours.
    return lowWordOf(id) === 0 ? this.nextId() : id;
  }

  /** What has become of the driver, unless it is well. It makes a system call. */
  fault(): LayoutError | undefined {
    const beat = this.lastBeat();
    const fate = this.attachment.fate();
    const { driverTimeout } = this.place;
    if (fate === "shortened" || this.memory.wasTruncated()) return this.damage("it was truncated");
    if (beat === SHUT_DOWN) return this.error("TRANSPORT_FAILED", "has shut down");
    if (fate === "replaced") return this.error("RING_RESET", "was restarted; open the topic again");
    if (this.watch.ageOf(beat) <= driverTimeout) return undefined;
    return this.error("TRANSPORT_FAILED", `is dead or stopped: it has been silent for more than ${driverTimeout} ms`);
  }

  /** Another mapping of the file, if it is still the same one. */
  mapAgain(): Attachment {
    const attachment = this.map();
    if (this.attachment.fate() === "same") return attachment;
    attachment.close();
    throw this.error("RING_NOT_FOUND", "was restarted as the topic was being opened");
  }

  /** `predicate` completes a sentence about the driver. */
  error(code: ErrorCode, predicate: string): LayoutError {
    const { topic, dir } = this.place;
    return new LayoutError(code, `${topic}: the Aeron driver in ${dir} ${predicate}`);
  }

  damage(cause: string): LayoutError {
    return this.error("CORRUPT_RING", `has a damaged cnc.dat: ${cause}`);
  }

  close(): void {
    this.attachment.close();
  }

  private get path(): string {
    return join(this.place.dir, "cnc.dat");
  }

  private map(): Attachment {
    try {
      return attach(locate(this.place.topic, { path: this.path }), {
        writable: true,
        prefault: false,
        hugePages: false,
      });
    } catch (error) {
      if (!(error instanceof LayoutError && error.code === "RING_NOT_FOUND")) throw error;
      throw this.error("RING_NOT_FOUND", "is not running; start it, or give its folder as dir or in AERON_DIR");
    }
  }

  private readHeader() {
    const { data, words, length } = this.memory;
    if (length < Control.size) throw this.damage(`it has only ${length} bytes`);
    const version = loadAcquire(words, Control.fields.version.at >> 2);
    if (version === 0) throw this.error("RING_NOT_FOUND", "is still starting");
    if (version >>> 16 !== MAJOR_VERSION) {
      const found = [version >>> 16, (version >> 8) & 0xff, version & 0xff].join(".");
      throw this.error(
        "LAYOUT_MISMATCH",
        `has a cnc.dat of version ${found}, and this client knows ${MAJOR_VERSION}.x`,
      );
    }
    const header = decode(Control, data, 0, length)!;
    const lengths = [
      header.to_driver_length,
      header.to_clients_length,
      header.counter_metadata_length,
      header.counter_values_length,
    ];
    const end = lengths.reduce((sum, each) => sum + each, Control.size);
    if (lengths.some((each) => each <= 0 || each % CounterValue.size !== 0) || end > Math.min(length, 2 ** 31)) {
      throw this.damage(`buffers of ${lengths.join(", ")} bytes cannot lie in its ${length}`);
    }
    return header;
  }

  private lane(layout: RingLayout, offset: number, length: number): Lane {
    const size = length - layout.trailerSize!;
    if (size <= 0 || !isPowerOfTwo(size)) throw this.damage(`a buffer of ${size} bytes is no power of two`);
    const shape = { layout, payload: { name: "message", minSize: 0 } };
    return { shape, location: locate(this.place.topic, { path: this.path, offset, length }) };
  }

  private lastBeat(): number {
    return Number(BigInt.asIntN(64, Atomics.load(this.heartbeat, 0)));
  }
}
