// Prints TypeDoc's model with one line for each member. Its Markdown plugin gives each member a section, and repeats
// inherited ones in every heir.
import { makeRecursiveVisitor, ReflectionKind, TypeContext } from "typedoc";

/** Names with a `$` are for generated code, but for these. */
const PUBLIC_MARKED = ["$type", "$tag", "$bytes"];

/** Leaves out those, the runtime's own symbols, and the constructors that only it can call. */
const isShown = ({ name, signatures }) =>
  PUBLIC_MARKED.includes(name) ||
  !(/\$|^\[([A-Z]+|finished)]/.test(name) || signatures?.[0].parameters?.[0]?.type.name === "Lease");

function commentOf(reflection) {
  const parts = reflection?.comment?.summary ?? [];
  return parts
    .map(({ text }) => text)
    .join("")
    .replace(/(?<!\n)\n(?!\n)/g, " ");
}

/** TypeDoc gives a type that has no comment that of its parent, which would mislead. */
function ownCommentOf(declaration) {
  const comment = commentOf(declaration);
  return declaration.extendedTypes?.some(({ reflection }) => commentOf(reflection) === comment) ? "" : comment;
}

/** The lines about one name. It notes which other names they mention. */
class Section {
  mentioned = new Set();
  #exported;

  constructor(declaration, exported) {
    this.#exported = exported;
    this.declaration = declaration;
    this.paragraphs = this.#print(declaration).filter(Boolean);
  }

  #print(declaration) {
    const { name, signatures, type } = declaration;
    const block = (code) => `\`\`\`ts\n${code}\n\`\`\``;
    if (declaration.kindOf(ReflectionKind.Function)) {
      return signatures.flatMap((each) => [block(`function ${name}${this.#signature(each)};`), commentOf(each)]);
    }
    const comment = ownCommentOf(declaration);
    if (declaration.kindOf(ReflectionKind.Variable)) return [block(`const ${name}: ${this.#type(type)};`), comment];
    const named = name + this.#typeParameters(declaration);
    if (type !== undefined)
      return [block(`type ${named} = ${this.#type(type)};`), comment, this.#inlineMembers(type).join("\n")];
    const parents = this.#parentsOf(declaration);
    const keyword = declaration.kindOf(ReflectionKind.Class) ? "class" : "interface";
    const heritage =
      parents.length > 0 ? ` extends ${[...new Set(parents.map((parent) => this.#type(parent)))].join(", ")}` : "";
    const isInherited = ({ name: member, inheritedFrom }) =>
      inheritedFrom && parents.some(({ reflection }) => reflection?.getChildByName([member]) ?? !reflection);
    const members = (declaration.children ?? []).filter((member) => isShown(member) && !isInherited(member));
    const lines = [...(declaration.indexSignatures ?? []), ...members].flatMap((member) => this.#member(member));
    return [`\`${keyword} ${named}${heritage}\``, comment, lines.join("\n")];
  }

  /** The nearest ancestors that have a section. The members of the others are listed as its own. */
  #parentsOf({ extendedTypes = [] }) {
    return extendedTypes.flatMap((type) => {
      if (type.reflection) return this.#exported.has(type.reflection) ? [type] : this.#parentsOf(type.reflection);
      return type.name === "Error" ? [type] : [];
    });
  }

  #member(member) {
    const { name, flags, signatures, getSignature, setSignature } = member;
    const line = (code, comment) => `- \`${code}\`${comment && ` — ${comment}`}`;
    const optional = flags.isOptional ? "?" : "";
    if (member.kindOf(ReflectionKind.IndexSignature)) return line(this.#index(member), commentOf(member));
    if (signatures) {
      return signatures.map((each) =>
        member.kindOf(ReflectionKind.Constructor)
          ? line(`new ${member.parent.name}(${this.#parameters(each)})`, commentOf(each))
          : line(
              name.replace(/^\[(?!Symbol)/, "[Symbol.") + optional + this.#signature(each),
              commentOf(each) || commentOf(member),
            ),
      );
    }
    const readonly = getSignature && !setSignature ? "readonly " : "";
    const { type } = getSignature ?? member;
    const comment = commentOf(getSignature) || commentOf(member);
    return [
      line(`${readonly}${name}${optional}: ${this.#type(type, optional)}`, comment),
      ...this.#inlineMembers(type).map((inner) => `  ${inner}`),
    ];
  }

  #index({ parameters: [key], type }) {
    return `[${key.name}: ${this.#type(key.type)}]: ${this.#type(type)}`;
  }

  #signature(signature) {
    return `${this.#typeParameters(signature)}(${this.#parameters(signature)}): ${this.#type(signature.type)}`;
  }

  #parameters({ parameters = [] }) {
    const spell = ({ name, flags, type }) =>
      `${flags.isRest ? "..." : ""}${name === "__namedParameters" ? "options" : name}${flags.isOptional ? "?" : ""}: ${this.#type(type)}`;
    return parameters.map(spell).join(", ");
  }

  #typeParameters({ typeParameters = [] }) {
    const spell = ({ name, type }) => (type ? `${name} extends ${this.#type(type)}` : name);
    return typeParameters.length > 0 ? `<${typeParameters.map(spell).join(", ")}>` : "";
  }

  #note(type) {
    const noteWithin = (reflection) => {
      if (reflection.type) this.#note(reflection.type);
      reflection.traverse(noteWithin);
    };
    type.visit(
      makeRecursiveVisitor({
        reference: ({ reflection }) => void this.mentioned.add(reflection),
        reflection: ({ declaration }) => noteWithin(declaration),
      }),
    );
  }

  /** The commented members of the object types that are spelt out within a type. */
  #inlineMembers(type) {
    const members = [];
    type.visit(
      makeRecursiveVisitor({ reflection: ({ declaration }) => members.push(...(declaration.children ?? [])) }),
    );
    return members
      .filter((member) => commentOf(member) && isShown(member))
      .map((member) => `- \`${member.name}\` — ${commentOf(member)}`);
  }

  #type(type, isOptional = false) {
    this.#note(type);
    const text = type.stringify(TypeContext.none);
    return isOptional ? text.replace(/ \| undefined$/, "") : text;
  }
}

/** Each page's file and text. `exported` has the declarations that can be imported by name. */
export function pagesOf(project, pages, exported) {
  const sections = new Map();
  const homes = new Map();
  const add = (declaration, page) => {
    if (homes.has(declaration)) return;
    homes.set(declaration, page);
    sections.set(declaration, new Section(declaration, exported));
  };
  const listed = pages.map((page, index) =>
    project.children[index].children.filter((each) => exported.has(each) && isShown(each)),
  );
  pages.forEach((page, index) =>
    listed[index].filter((each) => !each.isReference()).forEach((each) => add(each, page)),
  );
  // The map grows as it is walked, so this also reaches what the unexported types mention.
  for (const { declaration, mentioned } of sections.values()) {
    for (const other of mentioned) {
      if (other?.parent.kindOf(ReflectionKind.Module) && isShown(other)) add(other, homes.get(declaration));
    }
  }

  return pages.map((page, index) => {
    const link = (declaration) => {
      const target = declaration.isReference() ? declaration.getTargetReflectionDeep() : declaration;
      const home = homes.get(target);
      return `[\`${target.name}\`](${home === page ? "" : home.file}#${target.name.toLowerCase()})`;
    };
    const print = (declarations) =>
      [...new Set(declarations.map(({ name }) => name))].flatMap((name) => {
        const same = declarations.filter((each) => each.name === name).map((each) => sections.get(each));
        const others = same
          .flatMap(({ mentioned }) => [...mentioned])
          .filter((other) => homes.has(other) && other.name !== name);
        const links = [...new Set(others.map(link))];
        return [
          `### ${name}`,
          ...new Set(same.flatMap(({ paragraphs }) => paragraphs)),
          ...(links.length > 0 ? [`See ${links.join(", ")}.`] : []),
        ];
      });
    const own = [...homes.keys()].filter((each) => homes.get(each) === page).sort(byName);
    const unexported = own.filter((each) => !exported.has(each));
    const parts = [
      `# ${page.title}`,
      ...page.start,
      "## Exports",
      [...new Set(listed[index].toSorted(byName).map(link))].join(" · "),
      ...print(own.filter((each) => exported.has(each))),
      ...(unexported.length > 0
        ? ["## Other types", "These are mentioned above, and cannot be imported by name.", ...print(unexported)]
        : []),
    ];
    return [page.file, parts.join("\n\n")];
  });
}

const byName = (one, other) => one.name.localeCompare(other.name, "en");
