// Writes a Rust program that builds values field by field and encodes them, or decodes them and checks every field.
import {
  bitsOf,
  bytesOf,
  caseOf,
  heldIn,
  isFixed,
  isList,
  isPresent,
  leavesOf,
  membersIn,
  nullTypeOf,
  rangeTypeOf,
  withoutDerived,
  withRangesFlipped,
} from "./values.js";

const text = (value) => `"${[...value].map((character) => `\\u{${character.codePointAt(0).toString(16)}}`).join("")}"`;
const subscripts = (indexes) => indexes.map((index) => `[${index}]`).join("");

function typeOf(type) {
  if (type.kind === "enum" || type.kind === "record") return (type.enum ?? type.record).name;
  // A bit range has no size, and its accessors settle its type.
  if (type.kind === "int")
    return type.size ? `${type.signed ? "i" : "u"}${2 ** Math.ceil(Math.log2(8 * type.size))}` : "";
  if (type.kind === "float") return type.size === 2 ? "records::F16" : `f${8 * type.size}`;
  return { bool: "bool", char: "u8", bytes: `[u8; ${type.size}]` }[type.kind];
}

/** Whether the struct has accessors for the field, and no member. */
const sharesBytes = (record, field) =>
  record.packing === "union" ||
  record.fields.some(
    (other) =>
      other !== field && other.offset < field.offset + field.type.size && field.offset < other.offset + other.type.size,
  );

const isOption = (field) =>
  Boolean(
    field.condition ??
    field.when ??
    (field.optional && !field.overlaps && field.default === undefined && field.expect === undefined),
  );

function plain(type, value) {
  switch (type.kind) {
    case "record":
      return build(type.record, membersIn(type, value));
    case "enum":
      return `${typeOf(type)} { value: ${plain(type.enum.repr, bitsOf(type, value))} }`;
    case "float":
      return `${typeOf(type)}${type.size === 2 ? "" : "::from_bits"}(${bitsOf(type, value)})`;
    case "string":
      return text(value);
    case "bytes":
      return `[${[...bytesOf(value)].map((byte) => `${byte}u8`)}]`;
    default:
      return type.kind === "bool" ? Boolean(value) : `${bitsOf(type, value)}${typeOf(type)}`;
  }
}

function stored(type, value) {
  if (type.kind === "array") return `[${[...value].map((element) => stored(type.element, element))}]`;
  if (type.kind === "varint") return plain(type.value, value);
  if (isFixed(type)) return `wrap(${plain(type, value)})`;
  if (type.kind !== "sequence") return build(type.record ?? type.union, value);
  const { content } = type;
  if (content.kind === "string") return `${text(value)}.into()`;
  return content.kind === "bytes" ? `&[${[...bytesOf(value)]}]` : `(&*Vec::leak(vec!${stored(content, value)})).into()`;
}

function build(model, given) {
  const value = withoutDerived(model, given);
  if (model.kind === "union") return `${model.name}::${value.$type}(${build(caseOf(model, value), value)})`;
  const statements = [...model.fields, ...model.tail].flatMap((field) => {
    const { name, bits } = field;
    if ((field.condition ?? field.when) && !isPresent(field, given)) return [`r.${name} = None;`];
    const ranges = bits
      .filter((range) => range.name in value)
      .map((range) => `let _ = r.set_${range.name}(${plain(rangeTypeOf(range), value[range.name])});`);
    if (!(name in value)) return ranges;
    const whole = stored(heldIn(field.type), bits.length > 0 ? withRangesFlipped(field, value[name]) : value[name]);
    return [
      sharesBytes(model, field)
        ? `r.set_${name}(${whole});`
        : `r.${name} = ${isOption(field) ? `Some(${whole})` : whole};`,
      ...ranges,
    ];
  });
  return `{ let mut r = ${model.name}::default(); ${statements.join("\n")} r }`;
}

function expectLeaf(type, found, value) {
  if (type.kind === "string") return `assert_eq!({ ${found} }.get(), ${text(value)});`;
  const unwrapped = `Wrap::<${typeOf(type)}>::inner(${found})`;
  if (type.kind === "record") return `{ let r = ${unwrapped}; ${expect(type.record, membersIn(type, value))} }`;
  if (type.kind !== "float") return `assert_eq!(${unwrapped}, ${plain(type, value)});`;
  return `assert_eq!(${unwrapped}.${type.size === 2 ? "0" : "to_bits()"}, ${bitsOf(type, value)});`;
}

function expectValue(type, found, value) {
  if (type.kind === "varint") return expectLeaf(type.value, found, value);
  if (isFixed(type)) {
    return leavesOf(type, value)
      .map(([leaf, element, indexes]) => expectLeaf(leaf, found + subscripts(indexes), element))
      .join("\n");
  }
  if (type.kind !== "sequence") return `{ let r = ${found}; ${expect(type.record ?? type.union, value)} }`;
  const { content } = type;
  if (content.kind === "string") return `assert_eq!(${found}.get(), ${text(value)});`;
  if (content.kind === "bytes") return `assert_eq!(${found}, &[${[...bytesOf(value)]}]);`;
  const element = (index) => `${found}.${isList(type) ? "iter().nth" : "get"}(${index}).unwrap()`;
  const elements = [...value].map(
    (each, index) => `{ let e = ${element(index)}; ${expectValue(content.element, "e", each)} }`,
  );
  return `assert_eq!(${found}.len(), ${value.length}); ${elements.join("\n")}`;
}

function expectField(record, field, value) {
  const { name, condition, bits } = field;
  const isAbsent = (condition ?? field.when) && !isPresent(field, value);
  const found =
    sharesBytes(record, field) || isAbsent ? `r.${name}()` : `r.${name}${isOption(field) ? ".unwrap()" : ""}`;
  return [
    isAbsent && `assert!(r.${name}.is_none());`,
    name in value && expectValue(heldIn(field.type), found, value[name]),
    value[name] === null && expectLeaf(nullTypeOf(field.type), `${record.name}::${name}_NULL`, field.type.nullValue),
    ...bits.map(
      (range) =>
        range.name in value && `assert_eq!(r.${range.name}(), ${plain(rangeTypeOf(range), value[range.name])});`,
    ),
  ];
}

/** Statements that check the variable `r`. */
function expect(model, value) {
  if (model.kind === "union") {
    const record = caseOf(model, value);
    if (!record) return `assert!(matches!(r, ${model.name}::Unknown { .. }));`;
    return `let ${model.name}::${record.name}(r) = r else { panic!() }; ${expect(record, value)}`;
  }
  const constants = model.constants
    .filter(({ name }) => name in value)
    .map(({ name, type }) => `assert_eq!(${model.name}::${name}, ${plain(type, value[name])});`);
  const fields = [...model.fields, ...model.tail].flatMap((field) => expectField(model, field, value));
  return [...constants, ...fields].filter(Boolean).join("\n");
}

/** `samples` are as `programs/samples.h` describes them, and their files were generated with `--rust-shared`. */
export function rustProgram(samples) {
  const functions = samples.map(({ file, model, values, isWhole }, index) => {
    const found = values.length > 1 ? "all.next().unwrap()" : `${model.name}::decode(bytes)`;
    return `fn run${index}(verb: &str, bytes: &[u8]) {
      use generated::${file}::*;
      let mut all = records::scan::<${model.name}>(bytes);
      match verb {
        "build" => { ${isWhole ? values.map((value) => `print(&${build(model, value)});`).join("\n") : ""} }
        "check" => {
          ${values.map((value) => `{ let r = ${found}.unwrap(); print(&r); ${expect(model, value)} }`).join("\n")}
          ${values.length > 1 ? "assert!(all.next().is_none());" : ""}
        }
        "scan" => count(all),
        _ => echo::<${model.name}>(bytes),
      }
    }`;
  });
  return `#[path = "mod.rs"] mod generated;
    use generated::records;
    include!("samples.rs");
    ${functions.join("\n")}
    fn main() { serve(&[${samples.map((_, index) => `run${index}`)}]); }`;
}
