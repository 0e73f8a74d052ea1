// One end's part in a region's `wake`: a writer rings after each update, and a reader's `changes` sleeps.
import type { Bell } from "../memory/bells/bell.js";
import { bellOf, sleepersFields, type WakeOptions, type WakeSpec } from "../memory/bells/wake.js";
import type { SharedMemory } from "../memory/shared-memory.js";
import { LayoutError } from "../records/layout-error.js";
import type { Location } from "../storage/location.js";
import type { Attachment } from "../storage/provider.js";
import { attach } from "../storage/storage.js";
import type { Count, Updater } from "./format.js";

export interface BellPlan extends WakeOptions {
  readonly location: Location;
  readonly count: Count;
  readonly write: boolean;
  readonly observe: boolean;
  readonly wake: WakeSpec | undefined;
  readonly prefault: boolean;
  readonly hugePages: boolean;
}

/** A reader that may not store what a sleeper must, polls. So does one of an array, whose records each have a bell. */
export function attachForBell(plan: BellPlan): [attachment: Attachment, usesBell: boolean] {
  const { location, count, write, observe, wake, prefault, hugePages } = plan;
  const open = (writable: boolean): Attachment => attach(location, { writable, prefault, hugePages });
  const usesBell = write || (!observe && (count === 1 || wake === undefined));
  if (write || !usesBell || sleepersFields(wake).length === 0) return [open(write), usesBell];
  try {
    return [open(true), true];
  } catch (error) {
    if (error instanceof LayoutError && error.code === "PERMISSION_DENIED") return [open(false), false];
    throw error;
  }
}

export function openBell({ location, write, wake, eventfd }: BellPlan, memory: SharedMemory): Bell | undefined {
  const locate = ({ at }: { at: number }) => ({ region: memory, at });
  return bellOf(wake, { owner: location.owner, rings: write, eventfd, memory, locate });
}

export function ringing(updater: Updater, bell: Bell): Updater {
  return {
    data: updater.data,
    begin: (record) => updater.begin(record),
    abandon: (record) => updater.abandon(record),
    commit(record) {
      updater.commit(record);
      bell.record = record;
      bell.ring(1);
    },
  };
}
