// The `wake` of a ring layout or a region.
import type { WakeField, WakeSpec } from "../../runtime/memory/bells/wake.js";
import type { Mapping, Scalar } from "../source/nodes.js";
import { refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { readValue } from "./constants.js";
import type { FixedType } from "./model.js";
import { spellType, storedAs } from "./reprs.js";

export interface WakeWord {
  readonly field: WakeField;
  readonly type: FixedType;
  /** Whether a write changes it anyway, as it does a cursor. */
  readonly moves?: boolean;
}

export interface WakeSurroundings {
  /** `job` is as in "the futex". */
  find(name: Scalar, job: string): WakeWord;
  /** Refuses a field that does not lie at a multiple of `align`. */
  checkAligned(name: Scalar, field: WakeField, align: number): void;
  /** Whether a futex that nothing else moves is a count of signals, unless the schema says. */
  readonly counts: boolean;
}

/** The first 16 bytes of a `sem_t` are the same in glibc and musl, as far as they are used. */
const LEAST_SEMAPHORE = 16;

function readInteger(name: Scalar, job: string, sizes: readonly number[], around: WakeSurroundings): WakeWord {
  const word = around.find(name, job);
  const stored = storedAs(word.type);
  const isNative = stored.kind === "bool" || (stored.kind === "int" && (stored.endian === "little" || word.moves));
  if (!isNative || !sizes.includes(stored.size)) {
    const wanted = sizes.length === 1 ? "32 bits" : "8, 16, 32 or 64 bits";
    const cause = `it is ${spellType(word.type)}, not a little-endian integer of ${wanted}`;
    refuse(name, `${quote(name.text)} cannot be ${job}: ${cause}`);
  }
  around.checkAligned(name, word.field, Math.min(stored.size, 4));
  return word;
}

function readFutex(body: Mapping, name: Scalar, around: WakeSurroundings): WakeSpec {
  const { field: futex, type, moves = false } = readInteger(name, "the futex", [4], around);
  const [asleep, awake] = ["asleep", "awake"].map((key) => {
    const written = body.scalar(key);
    return written && Number(BigInt.asIntN(32, readValue(written, type)));
  });
  const isFlag = asleep !== undefined || awake !== undefined;
  const counts = body.has("counts") ? body.flag("counts") : around.counts && !moves && !isFlag;
  if (moves && (counts || isFlag)) {
    refuse(name, `${quote(name.text)} moves with each write, so it takes no counts, asleep or awake`);
  }
  if (!isFlag) return { futex, ...(counts && { counts }) };
  if (asleep === undefined || asleep === (awake ?? 0)) {
    refuse(name, "a futex that is a flag needs asleep, with another value than awake, which is 0 unless it is given");
  }
  if (counts || body.has("waiters")) refuse(body.keySpan("asleep"), "a futex with asleep takes no counts or waiters");
  return { futex, asleep, awake: awake ?? 0 };
}

function readSemaphore(body: Mapping, name: Scalar, around: WakeSurroundings): WakeSpec {
  if (body.has("futex")) refuse(body.keySpan("semaphore"), "give futex or semaphore, not both");
  if (body.has("waiters")) refuse(body.keySpan("waiters"), "a semaphore counts its own waiters");
  const { field, type } = around.find(name, "the semaphore");
  if (type.size < LEAST_SEMAPHORE) {
    refuse(name, `${quote(name.text)} cannot be the semaphore: it is ${spellType(type)}, and a sem_t is bytes[32]`);
  }
  around.checkAligned(name, field, 4);
  return { semaphore: field };
}

/** Nothing if it names no field. */
export function readWake(body: Mapping, around: WakeSurroundings): WakeSpec | undefined {
  const [futex, semaphore, waiters] = ["futex", "semaphore", "waiters"].map((key) => body.scalar(key));
  const misplaced = futex ? undefined : ["counts", "asleep", "awake"].find((key) => body.has(key));
  if (misplaced) refuse(body.keySpan(misplaced), `${misplaced} is only for a futex`);
  if (semaphore) return readSemaphore(body, semaphore, around);
  if (!futex && !waiters) return undefined;
  if (waiters && waiters.text === futex?.text) {
    refuse(waiters, "the futex cannot count its waiters too; if sleepers store a flag in it, give asleep");
  }
  return {
    ...(futex && readFutex(body, futex, around)),
    ...(waiters && { waiters: readInteger(waiters, "the count of waiters", [1, 2, 4, 8], around).field }),
  };
}
