// How a definition is recognised under a new name.
import { type Definition, referencesOf } from "../definitions.js";
import { layoutSettings, topicSettings } from "../explain/settings.js";
import { memoize } from "../model/members.js";

/** Settings in which fields are known by their place, so that renaming one changes nothing. */
export const anonymous = { names: false };

function shapeOf(definition: Definition): string {
  switch (definition.kind) {
    case "enum":
      return definition.values.map(({ name, value }) => `${name}=${value}`).join();
    case "record":
      return [definition.size, ...definition.fields.map(({ offset, type }) => `${offset}+${type.size}`)].join();
    case "union":
      return definition.cases.map(({ value }) => value).join();
    case "layout":
      return JSON.stringify(layoutSettings(definition, anonymous));
    case "topic": {
      const { transport, name, path, sysv, subject } = topicSettings(definition);
      return [transport, name, path, sysv, subject].join();
    }
    case "region":
      return JSON.stringify([definition.location, definition.at]);
  }
}

/**
 * Gives a key that is the same for a definition of one schema and its renamed self in the other. Unrelated messages
 * often have one shape, so a union's case goes by its tag, and any other record also by what holds it.
 */
export function identities(before: readonly Definition[], after: readonly Definition[]): (one: Definition) => string {
  const oldNames = new Set(before.map(({ name }) => name));
  const kept = new Set(after.map(({ name }) => name).filter((name) => oldNames.has(name)));
  const holders = new Map<Definition, Definition>();
  // The last holder counts, so those that both schemas have come last.
  const rank = ({ name, kind }: Definition): number => 2 * Number(kept.has(name)) + Number(kind === "union");
  for (const holder of [...before, ...after].sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name))) {
    for (const part of referencesOf(holder)) holders.set(part, holder);
  }

  const identityOf: (one: Definition) => string = memoize((definition) => {
    const holder = definition.kind === "record" ? holders.get(definition) : undefined;
    if (!holder) return shapeOf(definition);
    const tag = holder.kind === "union" ? holder.cases.find(({ record }) => record === definition)?.value : undefined;
    return `${kept.has(holder.name) ? holder.name : identityOf(holder)} > ${tag ?? shapeOf(definition)}`;
  });
  return identityOf;
}
