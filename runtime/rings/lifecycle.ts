import { sleep } from "../host/host.js";
import { HEARTBEAT_MS } from "../memory/shared-memory.js";
import { HeartbeatWatch } from "./heartbeat.js";
import type { PeerFields } from "./layout.js";
import type { OpenLayout } from "./open/geometry.js";
import type { Role } from "./protocols/subscriber.js";
import type { Ring } from "./ring.js";
import { announce, Flag, type PeerState, readPeer } from "./signals.js";

export interface WatchdogOptions {
  /** How long the other side may be silent before it counts as lost, in ms. Default: 5000. */
  readonly peerTimeout?: number | undefined;
  /** Called once each time the other side falls silent or leaves without a shutdown. */
  readonly onPeerLost?: (() => void) | undefined;
}

export interface PeerWait {
  /** In ms. Default: for ever. */
  readonly timeout?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** What a protocol knows of the ends that have a ring open. */
export interface Peers {
  /** Whether several writers may have the ring open at once. */
  hasManyProducers(layout: OpenLayout): boolean;
  /** All the ends of one side as one, where the layout's lifecycle does not cover them. */
  peerOf?(ring: Ring, side: "producer" | "consumer"): PeerState;
}

const DEFAULT_PEER_TIMEOUT = 5000;
const PEER_POLL_MS = 5;

/** One end's part in the handshake, and its watch on the other end. Both start with `join`. */
export class Lifecycle {
  /** How often the watchdog looks, in ms. */
  readonly period: number;
  private ring: Ring;
  private readonly role: Role;
  private readonly ours: PeerFields | undefined;
  private readonly theirs: PeerFields | undefined;
  private readonly longestSilence: number;
  private readonly onPeerLost: (() => void) | undefined;
  private readonly peers: Peers;
  private watchdog: NodeJS.Timeout | undefined = undefined;
  private readonly heartbeat = new HeartbeatWatch();
  private shutdownFlag: Flag | undefined = undefined;
  private peerWasAlive = false;
  private nextLook = 0;
  private closed = false;
  private closedAfterShutdown = false;

  constructor(
    ring: Ring,
    role: Role,
    peers: Peers,
    { peerTimeout = DEFAULT_PEER_TIMEOUT, onPeerLost }: WatchdogOptions,
  ) {
    const { producer, consumer } = ring.layout.lifecycle ?? {};
    this.ring = ring;
    this.role = role;
    this.peers = peers;
    [this.ours, this.theirs] = role === "writer" ? [producer, consumer] : [consumer, producer];
    this.period = Math.max(1, Math.min(HEARTBEAT_MS, peerTimeout / 10));
    // Less one period, so that the look which finds the peer silent is still within the time-out.
    this.longestSilence = peerTimeout - this.period;
    this.onPeerLost = onPeerLost;
    if (onPeerLost) this.requirePeer();
  }

  /** Also for the ring that takes the first one's place after a reset. */
  join(ring: Ring): void {
    const shutdown = ring.layout.lifecycle?.shutdown;
    this.ring = ring;
    this.shutdownFlag = shutdown && new Flag(ring, shutdown);
    if (this.role === "writer") this.shutdownFlag?.set(false);
    if (this.ours && this.mayWrite()) announce(ring, this.ours);
    if (this.theirs) this.isPeerAlive();
    this.watchdog ??= this.onPeerLost && setInterval(() => this.watch(), this.period);
    // A browser's timer is a number.
    this.watchdog?.unref?.();
  }

  isPeerAlive(): boolean {
    const theirs = this.requirePeer();
    if (this.closed) return false;
    const { ring, role } = this;
    const side = role === "writer" ? "consumer" : "producer";
    const { ready, heartbeat } = this.peers.peerOf?.(ring, side) ?? readPeer(ring, theirs);
    const age = heartbeat === undefined ? Infinity : this.heartbeat.ageOf(heartbeat);
    const isAlive = heartbeat ? ready !== false && age <= this.longestSilence : ready === true;
    this.peerWasAlive ||= isAlive;
    return isAlive;
  }

  /** It also ends if the producer has shut down, since one that has come and gone is not coming. */
  async waitForPeer({ timeout = Infinity, signal }: PeerWait = {}): Promise<void> {
    const deadline = performance.now() + timeout;
    while (!this.isPeerAlive() && !this.isShutdown()) {
      signal?.throwIfAborted();
      if (this.closed) throw this.ring.error("CLOSED", "was closed during waitForPeer()");
      if (performance.now() >= deadline) throw this.ring.error("TIMEOUT", `had no peer within ${timeout} ms`);
      await sleep(PEER_POLL_MS);
    }
  }

  isShutdown(): boolean {
    return this.shutdownFlag === undefined ? this.closedAfterShutdown : this.shutdownFlag.isSet();
  }

  /** Whether the other side has shut the ring down and is gone. */
  wasAbandoned(): boolean {
    return this.theirs !== undefined && this.isShutdown() && !this.isPeerAlive();
  }

  checkCanShutDown(): void {
    if (this.closed) throw this.ring.error("CLOSED", "is closed");
    if (!this.ring.layout.lifecycle?.shutdown) throw this.ring.error("UNSUPPORTED", "has no shutdown in its lifecycle");
    if (!this.mayWrite()) throw this.ring.error("UNSUPPORTED", "is open only for reading, so it cannot be shut down");
  }

  shutDown(): void {
    this.checkCanShutDown();
    this.shutdownFlag!.set(true);
  }

  /** For waits that block the thread, in which the watchdog's timer cannot run. */
  watchIfDue(now: number): void {
    if (this.watchdog === undefined || now < this.nextLook) return;
    this.nextLook = now + this.period;
    this.watch();
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    clearInterval(this.watchdog);
    this.closedAfterShutdown = this.isShutdown();
    this.shutdownFlag = undefined;
    // Those who share a status leave it set for the others.
    const hasMany = this.peers.hasManyProducers(this.ring.layout);
    const isSole = this.role === "consumer" || (this.role === "writer" && !hasMany);
    if (isSole && this.ours?.status) new Flag(this.ring, this.ours.status).set(false);
  }

  private watch(): void {
    if (this.isPeerAlive() || !this.peerWasAlive) return;
    this.peerWasAlive = false;
    if (!this.isShutdown()) this.onPeerLost!();
  }

  private mayWrite(): boolean {
    return this.role !== "observer" && this.ring.storage.writable;
  }

  private requirePeer(): PeerFields {
    if (this.theirs) return this.theirs;
    const side = this.role === "writer" ? "consumer" : "producer";
    throw this.ring.error("UNSUPPORTED", `has no ${side} in its lifecycle, so nothing shows whether one is alive`);
  }
}
