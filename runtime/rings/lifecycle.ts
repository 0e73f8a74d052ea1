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

/** How long `waitForPeer` waits. */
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
  private readonly longestSilence: number;
  private readonly onPeerLost: (() => void) | undefined;
  private readonly peers: Peers;
  private watchdog: NodeJS.Timeout | undefined = undefined;
  private readonly heartbeat = new HeartbeatWatch();
  private shutdownFlag: Flag | undefined = undefined;
  /** While the shutdown is that of a feed which ended before this reader came: whether another has begun since. */
  private hasNewFeed: (() => boolean) | undefined = undefined;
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
    this.ring = ring;
    this.role = role;
    this.peers = peers;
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
    this.hasNewFeed = undefined;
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
    const { ready, heartbeat } = this.lookAt(theirs);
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

  /** For a reader that has just joined. A feed that has ended with nothing for it to read is not the one that it wants. */
  awaitNextFeed(hasRecords: () => boolean): void {
    const { theirs } = this;
    const before = theirs && this.lookAt(theirs);
    if (!this.isShutdown() || hasRecords()) return;
    // A writer that comes and goes between two looks, and writes nothing, leaves only its heartbeat.
    const hasBeenBack = (now: PeerState): boolean => now.ready === false && now.heartbeat !== before!.heartbeat;
    this.hasNewFeed = () => hasRecords() || (before?.ready === false && hasBeenBack(this.lookAt(theirs!)));
  }

  isShutdown(): boolean {
    const { shutdownFlag } = this;
    if (shutdownFlag === undefined) return this.closedAfterShutdown;
    if (this.hasNewFeed !== undefined && shutdownFlag.isSet() && !this.hasNewFeed()) return false;
    this.hasNewFeed = undefined;
    return shutdownFlag.isSet();
  }

  /** Whether the other side is known not to be there. */
  isAlone(): boolean {
    return this.theirs !== undefined && !this.isPeerAlive();
  }

  /** Whether the other side has shut the ring down and is gone. */
  wasAbandoned(): boolean {
    return this.isShutdown() && this.isAlone();
  }

  checkCanShutDown(): void {
    if (this.closed) throw this.ring.error("CLOSED", "is closed");
    if (!this.ring.layout.lifecycle?.shutdown) throw this.ring.error("UNSUPPORTED", "has no shutdown in its lifecycle");
    if (!this.mayWrite()) throw this.ring.error("UNSUPPORTED", "is open only for reading, so it cannot be shut down");
  }

  shutDown(): void {
    this.checkCanShutDown();
    this.hasNewFeed = undefined;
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

  /** A consumer may have another entry in each ring that it goes on to. */
  private get ours(): PeerFields | undefined {
    return this.ring.layout.lifecycle?.[this.role === "writer" ? "producer" : "consumer"];
  }

  private get theirs(): PeerFields | undefined {
    return this.ring.layout.lifecycle?.[this.theirSide];
  }

  private get theirSide(): "producer" | "consumer" {
    return this.role === "writer" ? "consumer" : "producer";
  }

  private lookAt(theirs: PeerFields): PeerState {
    return this.peers.peerOf?.(this.ring, this.theirSide) ?? readPeer(this.ring, theirs);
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
    const side = this.theirSide;
    throw this.ring.error("UNSUPPORTED", `has no ${side} in its lifecycle, so nothing shows whether one is alive`);
  }
}
