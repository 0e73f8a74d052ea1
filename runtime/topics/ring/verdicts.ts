// What `inspect` makes of each peer's status and heartbeat.
import { sleep } from "../../host/host.js";
import { HEARTBEAT_MS } from "../../memory/shared-memory.js";
import { HeartbeatWatch } from "../../rings/heartbeat.js";
import type { PeerState } from "../../rings/signals.js";
import type { RingState } from "../../rings/state.js";

export interface PeerVerdict extends PeerState {
  /** `ready` is for a layout with no heartbeat, and `absent` for a peer that has closed the ring or never opened it. */
  readonly state: "alive" | "silent" | "ready" | "absent" | "evicted";
  readonly heartbeatAgeMs?: number;
}

export interface JudgedState extends RingState {
  readonly producer?: PeerVerdict;
  readonly consumer?: NonNullable<RingState["consumer"]> & PeerVerdict;
  readonly consumers?: readonly (NonNullable<RingState["consumers"]>[number] & PeerVerdict)[];
}

const DEFAULT_PEER_TIMEOUT = 5000;

/** A peer's clock may not be ours, so a heartbeat that seems old is judged by whether it changes between looks. */
export class Verdicts {
  /** Whether the last look was the first to find a heartbeat that seems old. */
  private isInDoubt = false;
  private readonly suspects = new Map<string, HeartbeatWatch>();

  async judge(ring: string, look: () => RingState, peerTimeout = DEFAULT_PEER_TIMEOUT): Promise<JudgedState> {
    const first = this.judgeOnce(ring, look(), peerTimeout);
    if (!this.isInDoubt) return first;
    await sleep(2 * HEARTBEAT_MS);
    return this.judgeOnce(ring, look(), peerTimeout);
  }

  private judgeOnce(ring: string, state: RingState, peerTimeout: number): JudgedState {
    const { producer, consumer, consumers, ...rest } = state;
    const verdict = (key: string, peer: PeerState): PeerVerdict => this.verdictOn(`${ring} ${key}`, peer, peerTimeout);
    this.isInDoubt = false;
    return {
      ...rest,
      ...(producer && { producer: verdict("producer", producer) }),
      ...(consumer && { consumer: verdict("consumer", consumer) }),
      ...(consumers && {
        consumers: consumers.map((each) => ({
          ...each,
          ...verdict(`consumer ${each.name}`, each),
          ...(each.evicted && { state: "evicted" as const }),
        })),
      }),
    };
  }

  private verdictOn(key: string, peer: PeerState, peerTimeout: number): PeerVerdict {
    const { ready, heartbeat, hasDied } = peer;
    if (!heartbeat) return { ...peer, state: ready ? "ready" : "absent" };
    const watch = this.suspects.get(key) ?? new HeartbeatWatch();
    const heartbeatAgeMs = Math.round(watch.ageOf(heartbeat));
    if (ready === false || Math.abs(Date.now() - heartbeat) <= peerTimeout) this.suspects.delete(key);
    else if (!this.suspects.has(key)) {
      this.suspects.set(key, watch);
      this.isInDoubt = true;
    }
    const state = ready === false ? "absent" : hasDied || heartbeatAgeMs > peerTimeout ? "silent" : "alive";
    // A peer that was killed leaves its status set.
    return { ...peer, ...(ready && { ready: state === "alive" }), state, heartbeatAgeMs };
  }
}
