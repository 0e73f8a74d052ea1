// The first calls on a new ring. They show where records go, and whether the expressions do what they should.
import { ImportError } from "../import-error.js";
import type { NativeStruct } from "../native/native-type.js";
import { leavesOf } from "../ring/members.js";
import { noLayout, type Observation, type Push } from "./observation.js";
import type { Owner } from "./owner.js";
import { storedBy, touches, type Trace } from "./trace.js";
import type { Walk } from "./walk.js";

export type FirstCalls = Pick<Observation, "initial" | "first" | "pop" | "firstAt" | "stride">;

function notInMemory(owner: Owner, ring: NativeStruct, trace: Trace): ImportError {
  const { size } = owner.setting;
  if (trace.flatMap(storedBy).some((at) => at >= size)) {
    return noLayout(`--push stores past the ring's ${size} bytes; if its slots follow its struct, give --size`);
  }
  const pointer = leavesOf(ring).find(({ offset, type }) => {
    const isPointer = type.kind === "int" ? type.role === "pointer" : type.kind === "opaque";
    return isPointer && (!owner.canStep || touches(trace, { at: offset, size: type.size }));
  });
  if (!pointer)
    return noLayout("the record that --push was given is nowhere in the ring's memory, whole and unchanged");
  const fix =
    "they can be shared only if the owner puts them in the same segment, so do as it does with --init and --size";
  return noLayout(`the ring keeps its slots behind the pointer ${pointer.name}, outside its own memory; ${fix}`);
}

export async function watchFirst(owner: Owner, walk: Walk, ring: NativeStruct): Promise<FirstCalls> {
  await walk.restart();
  const initial = walk.values();
  const first: Push[] = [];
  for (let push; first.length < 3 && (push = await walk.watch());) {
    if (push.at === undefined && first.length < 2) throw notInMemory(owner, ring, push.trace);
    first.push(push);
  }
  if (first.length < 2) throw noLayout("the ring holds only one record, so it shows nothing of its slots");
  const firstAt = first[0]!.at!;
  const stride = first[1]!.at! - firstAt;
  if (stride < owner.marks.size)
    throw noLayout(`record 1 went to byte ${firstAt + stride}, which does not follow record 0 at ${firstAt}`);
  if (!owner.setting.hasPop) return { initial, first, pop: undefined, firstAt, stride };
  // A third push may be waiting, and would go on during the pop.
  if (first.length < 3) await walk.restart().then(() => walk.push(2));
  const { end, trace } = await owner.pop(0, 1, { isWatched: true });
  if (end === "waiting") throw new ImportError("--pop does not return, although there is a record", "OWNER_HUNG");
  if (end === "refused")
    throw noLayout(
      '--pop gives false or 0, which means empty, although there is a record; if 0 means success, end it with "== 0"',
    );
  if (end === "wrong") throw noLayout("--pop does not leave the oldest record in the variable record");
  return { initial, first, pop: { ...walk.sample(0, firstAt), trace }, firstAt, stride };
}
