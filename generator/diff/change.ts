/** One difference between two schemas. */
export interface Change {
  /** Whether programs built from the two schemas would misread or refuse each other's bytes. */
  readonly breaking: boolean;
  /** A definition or a part of one, such as `Tick.price`. */
  readonly subject: string;
  readonly message: string;
}

export const breaking = (subject: string, message: string): Change => ({ breaking: true, subject, message });
export const compatible = (subject: string, message: string): Change => ({ breaking: false, subject, message });

export type Verdict = typeof breaking;
type Shown = string | number | boolean | undefined;

/** One change if the two values differ, and none otherwise. */
export function changed(verdict: Verdict, subject: string, what: string, before: Shown, after: Shown): Change[] {
  return before === after ? [] : [verdict(subject, `${what} changed from ${before ?? "none"} to ${after ?? "none"}`)];
}

interface ListRules<T> {
  subject(item: T): string;
  /** An item that lost its name to a new one with the same key was renamed. */
  key(item: T): string;
  compare(before: T, after: T): Change[];
  added(item: T): Change;
  removed(item: T): Change;
}

/** Compares two lists whose items are matched by name, or failing that by their bytes. */
export function compareLists<T extends { readonly name: string }>(
  before: readonly T[],
  after: readonly T[],
  rules: ListRules<NoInfer<T>>,
): Change[] {
  const oldNames = new Set(before.map(({ name }) => name));
  const byName = new Map(after.map((item) => [item.name, item]));
  const added = new Set(after.filter(({ name }) => !oldNames.has(name)));
  const byKey = new Map<string, T[]>();
  for (const item of added) {
    const key = rules.key(item);
    if (byKey.has(key)) byKey.get(key)!.push(item);
    else byKey.set(key, [item]);
  }

  const changes = before.flatMap((item) => {
    const kept = byName.get(item.name);
    if (kept) return rules.compare(item, kept);
    const renamed = byKey.get(rules.key(item))?.shift();
    if (!renamed) return [rules.removed(item)];
    added.delete(renamed);
    return [compatible(rules.subject(item), `renamed to ${renamed.name}`), ...rules.compare(item, renamed)];
  });
  return [...changes, ...[...added].map((item) => rules.added(item))];
}
