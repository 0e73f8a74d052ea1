import type { EnumModel, LayoutModel, RecordModel, Schema, UnionModel } from "../../model/model.js";
import { withImports } from "../../model/scope.js";
import { version } from "../../package-file.js";
import { object, pure, quote, type Statement } from "./syntax.js";

type Definition = EnumModel | RecordModel | UnionModel | LayoutModel;

/** How a generated module spells what it imports. */
export interface Specifiers {
  readonly records: string;
  readonly topics: string;
  sibling(schema: Schema): string;
}

/** Collects one module's statements, and imports what they turn out to use. */
export class ModuleScope {
  readonly #schema: Schema;
  readonly #owners = new Map<Definition, Schema>();
  /** The names that the schema and its imports declare. */
  readonly #taken = new Set<string>();
  /** For each sibling, the names used, and whether each is used as a value. */
  readonly #imports = new Map<Schema, Map<string, boolean>>();
  readonly #aliases = new Map<string, string>();
  readonly #declared = new Set<string>();
  readonly #statements: Statement[] = [];
  #helpers: Statement[] = [];
  #usesTopics = false;

  constructor(schema: Schema) {
    this.#schema = schema;
    for (const file of withImports(schema)) {
      const { enums, records, unions, layouts, topics, regions } = file;
      const headers = layouts.flatMap(({ header }) => header.map(({ record }) => record));
      for (const each of [...enums, ...records, ...unions, ...layouts, ...headers]) this.#owners.set(each, file);
      for (const { name } of [...enums, ...layouts, ...topics, ...regions]) this.#taken.add(name);
      for (const { name } of [...records, ...unions]) {
        for (const suffix of ["", "View", "Editor", "Input"]) this.#taken.add(name + suffix);
      }
    }
  }

  /** False for what no schema lists: the layouts of layoutgen's own format, and their headers. */
  isListed(definition: Definition): boolean {
    return this.#owners.has(definition);
  }

  /** The runtime of topics, in a module that may have none. */
  topics(): string {
    this.#usesTopics = true;
    return "$topics";
  }

  isTaken(name: string): boolean {
    return this.#taken.has(name);
  }

  /** A global value or type, which one of the schema's names may shadow. */
  global(name: string): string {
    return this.#taken.has(name) ? `globalThis.${name}` : name;
  }

  type(definition: Definition, suffix = ""): string {
    return this.#use(definition, suffix, false);
  }

  value(definition: Definition, suffix = ""): string {
    return this.#use(definition, suffix, true);
  }

  /** Unlike the definition's own name, this one cannot be shadowed by a local variable. */
  codec(definition: RecordModel | UnionModel): string {
    const name = `${definition.name}$codec`;
    if (this.#sibling(definition)) {
      this.#aliases.set(name, `const ${name} = ${pure(`$.codecOf(${this.value(definition)})`)};`);
    }
    return name;
  }

  /** Declares something private to the module on its first use. So a module exports only its schema's names. */
  helper(name: string, declare: (name: string) => Statement | Statement[]): string {
    if (!this.#declared.has(name)) {
      this.#declared.add(name);
      const statements = [declare(name)].flat();
      this.#helpers.push(...statements);
    }
    return name;
  }

  /** Adds statements, after the helpers that were first used in making them. */
  add(...statements: Statement[]): void {
    this.addBeforeHelpers();
    this.#statements.push(...statements);
  }

  /** For declarations that use their helpers only once the module has loaded. */
  addBeforeHelpers(...statements: Statement[]): void {
    for (const statement of [...statements, ...this.#helpers]) this.#statements.push(statement);
    this.#helpers = [];
  }

  finish(specifiers: Specifiers): Statement[] {
    const { records, unions, layouts, topics, regions } = this.#schema;
    const usesRecords =
      [records, unions, topics, regions].some((all) => all.length > 0) || layouts.some((l) => l.header.length > 0);
    const siblings = [...this.#imports].map(([file, names]) => {
      const sorted = [...names.keys()].sort().map((name) => (names.get(name) ? name : `type ${name}`));
      return `import ${object(sorted)} from ${quote(specifiers.sibling(file))};`;
    });
    const imports = [
      ...(usesRecords ? [`import * as $ from ${quote(specifiers.records)};`] : []),
      ...(topics.length + regions.length > 0 || this.#usesTopics
        ? [`import * as $topics from ${quote(specifiers.topics)};`]
        : []),
      ...siblings,
      ...(usesRecords ? [`$.checkRelease(${quote(this.#schema.moduleName)}, ${quote(version)});`] : []),
    ];
    const head = [imports.join("\n"), [...this.#aliases.values()].join("\n")].filter((text) => text !== "");
    return [...head, ...(this.#statements.length > 0 ? this.#statements : ["export {};"])];
  }

  #sibling(definition: Definition): Schema | undefined {
    const owner = this.#owners.get(definition);
    return owner === this.#schema ? undefined : owner;
  }

  #use(definition: Definition, suffix: string, asValue: boolean): string {
    const name = definition.name + suffix;
    const sibling = this.#sibling(definition);
    if (sibling) {
      const names = this.#imports.get(sibling) ?? new Map<string, boolean>();
      this.#imports.set(sibling, names.set(name, asValue || names.get(name) === true));
    }
    return name;
  }
}
