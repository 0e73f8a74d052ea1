// `--push`: runs the owner's code, and gives the one description of its ring that our runtime has been proved on.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseSchema } from "../../load-schema.js";
import type { Schema, TopicModel } from "../../model/model.js";
import type { Assumption } from "../../model/ring/assumed.js";
import { SchemaError } from "../../schema-error.js";
import { Draft } from "../draft.js";
import { ImportError } from "../import-error.js";
import type { Compiled } from "../native/compile.js";
import { fullName, inside, isStruct, type NativeStruct, type NativeType } from "../native/native-type.js";
import { Translator } from "../native/translator.js";
import type { CheckOptions } from "../options.js";
import { type RingDescription, writeRing } from "../ring/description.js";
import { bytesIn, findRing, leavesOf } from "../ring/members.js";
import { arrayWith } from "../ring/stated.js";
import type { Candidate } from "./candidate.js";
import { candidatesFor } from "./candidates.js";
import { buildDriver, withLength } from "./driver.js";
import { observe } from "./experiments.js";
import { Judge, type TrialOptions, type Verdict } from "./judge.js";
import { Marks } from "./marks.js";
import { noLayout, type Observation } from "./observation.js";
import { Owner } from "./owner.js";
import { withParameters } from "./parameters.js";
import { describeObservation } from "./report.js";

const MOST_TRIALS = 24;
const LARGEST_MEMORY = 2 ** 31;

/** The owner's code, ready to run. */
interface Subject {
  readonly owner: Owner;
  readonly ring: NativeStruct;
  /** Absent for `bytes`. */
  readonly payload: NativeType | undefined;
  readonly trial: (lengthsVary: boolean) => TrialOptions;
}

/** The name of the records' type: as it was given, or else as the ring's array has it. */
export function payloadNameOf({ program, language }: Compiled, { ring, payload }: CheckOptions): string {
  if (payload !== undefined) return payload;
  const array = arrayWith(findRing(program, ring!), []);
  const element = array && inside(array.type.element);
  if (!element || !isStruct(element) || element.name === undefined) {
    throw new ImportError(
      `${ring} has no array of named structs, so give the type of its records with --payload`,
      "INVALID_ARGUMENT",
    );
  }
  return language === "rust" ? fullName({ ...element, scope: element.scope.slice(1) }) : fullName(element);
}

async function withSubject<T>(
  compiled: Compiled,
  options: CheckOptions,
  use: (subject: Subject) => Promise<T>,
): Promise<T> {
  const { program, language, signal } = compiled;
  const ring = findRing(program, options.ring!);
  const name = payloadNameOf(compiled, options);
  const byteCount = bytesIn(name);
  const byte = { kind: "int", size: 1, signed: false, bigEndian: false } as const;
  const payload = byteCount === undefined ? program.findAny(name) : undefined;
  const marks = new Marks(payload ?? { kind: "array", element: byte, length: byteCount!, size: byteCount! });
  const spell = (typed: string): string =>
    language === "c" ? program.spellInC(typed) : language === "c++" ? program.spellWhole(typed) : typed;
  const record = payload ? spell(name) : language === "rust" ? `[u8; ${byteCount}]` : `unsigned char[${byteCount}]`;
  const [push, pop] = [options.push!, options.pop].map((code) => code && withLength(code, name));
  const takesLength = /(?<![.>\w])length\b/.test(push!);
  if (!payload && !takesLength)
    throw new ImportError("with --payload bytes, --push must use the variable length", "INVALID_ARGUMENT");
  const { size = ring.size } = options;
  if (size < ring.size) throw new ImportError(`--size is ${size}, and ${options.ring} alone takes ${ring.size} bytes`);
  if (size > LARGEST_MEMORY) throw new ImportError("--push takes a ring of at most 2 GiB");

  const folder = mkdtempSync(join(tmpdir(), "layoutgen-import-"));
  let owner: Owner | undefined;
  try {
    options.onProgress?.({ step: "building the ring's own code" });
    const driver = await buildDriver(
      compiled,
      { ring: spell(options.ring!), record },
      { init: options.init, push, pop },
      folder,
    );
    owner = new Owner({ program: driver, folder, size, marks, hasPop: pop !== undefined, takesLength, signal });
    const isSigned = (at: number): boolean =>
      leavesOf(ring, [at]).some(({ offset, type }) => offset === at && type.kind === "int" && type.signed);
    return await use({ owner, ring, payload, trial: (lengthsVary) => ({ lengthsVary, isBytes: !payload, isSigned }) });
  } finally {
    await owner?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Gives the checker's objection instead, if the language cannot say it. */
async function judgeFor({ owner }: Subject, ring: RingDescription, options: TrialOptions): Promise<Judge | string> {
  const draft = new Draft(false);
  writeRing(draft, new Translator(draft), draft.names.take("Trial"), { ...ring, payload: undefined, assumed: [] }, {});
  try {
    const schema = parseSchema(draft.toYaml([]), "trial");
    return await Judge.of(owner, schema, schema.topics[0]!, options);
  } catch (error) {
    if (error instanceof SchemaError) return error.diagnostics[0]!.message;
    throw error;
  }
}

async function verdictOn(subject: Subject, ring: RingDescription, options: TrialOptions): Promise<Verdict> {
  const judge = await judgeFor(subject, ring, options);
  return typeof judge === "string" ? { readingFault: judge } : judge.verdict();
}

/** The first that passes whole, or else the first that can be read. */
async function choose(subject: Subject, seen: Observation, { onProgress }: CheckOptions): Promise<Candidate & Verdict> {
  const faults = new Set<string>();
  let readable: (Candidate & Verdict) | undefined;
  let trials = 0;
  let failsLate = false;
  for (const candidate of candidatesFor(seen, { struct: subject.ring.size, memory: subject.owner.setting.size })) {
    onProgress?.({ step: `trying layout ${trials + 1} against the ring's own code` });
    const judge = await judgeFor(subject, candidate.ring, subject.trial(candidate.lengthsVary));
    const verdict: Verdict = typeof judge === "string" ? { readingFault: judge } : await judge.verdict();
    failsLate ||= verdict.isLate === true;
    if (verdict.readingFault !== undefined) faults.add(verdict.readingFault);
    else if (verdict.writingFault === undefined) return { ...candidate, ...verdict };
    else readable ??= { ...candidate, ...verdict };
    if (typeof judge !== "string" && ++trials === MOST_TRIALS) break;
  }
  // One that leaves a cursor out would only be spared that trial.
  if (readable && !failsLate) return readable;
  const tried = [...faults].slice(0, 4).map((fault) => `  ${fault}`);
  const verdicts =
    tried.length > 0
      ? ["The layouts that came nearest failed:", ...tried]
      : ["No layout has cursors or stamps that move like that."];
  throw noLayout(
    "no layout describes this ring, so none is written",
    [...describeObservation(seen), ...verdicts].join("\n"),
  );
}

async function infer(subject: Subject, options: CheckOptions): Promise<RingDescription> {
  const { owner, payload } = subject;
  const { hasPop, takesLength } = owner.setting;
  options.onProgress?.({ step: "watching the ring's own code" });
  const seen = await observe(owner, subject.ring);
  const { canStep } = owner;
  await owner.tryPopOnEmpty();
  const chosen = await choose(subject, seen, options);
  const trial = subject.trial(chosen.lengthsVary);
  const unchecked =
    chosen.hasUnexplained && !hasPop
      ? "frames hold values that only --push knows how to make, and no --pop shows that they are not needed"
      : undefined;
  const whyReadOnly = chosen.writingFault ?? unchecked;
  const rules = { ...chosen.ring.rules, read_only: whyReadOnly === undefined ? undefined : true };

  options.onProgress?.({ step: "trying the ring with other sizes" });
  const ring = await withParameters({ ...chosen.ring, rules }, seen, canStep, (other, changes) =>
    verdictOn(subject, other, { ...trial, changes }),
  );
  const judge = await judgeFor(subject, ring, trial);
  if (typeof judge === "string") throw noLayout(`no layout describes this ring's header: ${judge}`);
  const isOwnersToCreate = whyReadOnly === undefined && !(await judge.canCreate(subject.ring.size));

  const isOneLength = ring.framing.kind === "byte_records" && !(chosen.lengthsVary && chosen.isCrossingSeen);
  const assumed: Assumption[] = [
    ...(isOneLength && !payload ? (["framing"] as const) : []),
    ...(ring.framing.kind === "byte_records" && ring.inFlight !== undefined && !payload
      ? (["in_flight"] as const)
      : []),
    ...(canStep ? [] : (["store_order"] as const)),
  ];
  const notes = [
    `Observed: layoutgen read what --push wrote${hasPop && whyReadOnly === undefined ? ", and --pop read what layoutgen wrote" : ""}.`,
    ...(whyReadOnly === undefined
      ? []
      : [`It is read_only because ${chosen.writingFault ? "with our writer, " : ""}${whyReadOnly}.`]),
    ...(isOneLength && payload
      ? [
          `That holds for records of ${payload.size} bytes. For others, import it with --payload bytes${takesLength ? "" : ", and use length in --push"}.`,
        ]
      : []),
  ];
  return { ...ring, rules: { ...ring.rules, owner_creates: isOwnersToCreate || undefined }, payload, assumed, notes };
}

export const observeRing = (compiled: Compiled, options: CheckOptions): Promise<RingDescription> =>
  withSubject(compiled, options, (subject) => infer(subject, options));

/** The same trial for a layout that exists. It gives what is wrong, if anything is. */
export const tryLayout = (
  compiled: Compiled,
  options: CheckOptions,
  schema: Schema,
  topic: TopicModel,
): Promise<string | undefined> =>
  withSubject(compiled, options, async ({ owner, payload, trial }) => {
    options.onProgress?.({ step: `trying ${topic.name} against the ring's own code` });
    await owner.tryPopOnEmpty();
    const hasLength = topic.transport.kind === "shm_ring" && topic.transport.layout.ring.framing.length !== undefined;
    const judge = await Judge.of(owner, schema, topic, trial(!payload || (hasLength && owner.setting.takesLength)));
    const { readingFault, writingFault } = await judge.verdict();
    return readingFault ?? (writingFault && `with our writer, ${writingFault}`);
  });
