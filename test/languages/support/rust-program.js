// Writes a Rust program that builds values field by field and encodes them, or decodes them and checks every field.
import { bitsOf, caseOf, givenFields, leavesOf, withRangesFlipped } from "./values.js";

const text = (value) => `"${[...value].map((character) => `\\u{${character.codePointAt(0).toString(16)}}`).join("")}"`;

function typeOf(type) {
  if (type.kind === "enum" || type.kind === "record") return (type.enum ?? type.record).name;
  if (type.kind === "int") return `${type.signed ? "i" : "u"}${2 ** Math.ceil(Math.log2(8 * type.size))}`;
  return { float: `f${8 * type.size}`, bool: "bool", char: "u8", bytes: `[u8; ${type.size}]` }[type.kind];
}

function plain(type, value) {
  switch (type.kind) {
    case "record":
      return build(type.record, value);
    case "enum":
      return `${typeOf(type)} { value: ${plain(type.enum.repr, value)} }`;
    case "float":
      return `${typeOf(type)}::from_bits(${bitsOf(type, value)})`;
    case "string":
      return text(value);
    case "bytes":
      return `[${[...value].map((byte) => `${byte}u8`)}]`;
    default:
      return type.kind === "bool" ? value : `${bitsOf(type, value)}${typeOf(type)}`;
  }
}

const stored = (type, value) =>
  type.kind === "array" ? `[${value.map((element) => stored(type.element, element))}]` : `wrap(${plain(type, value)})`;

function build(model, value) {
  if (model.kind === "union") return `${model.name}::${value.$type}(${build(caseOf(model, value), value)})`;
  const fixed = givenFields(model, value).flatMap((field) => {
    const whole = stored(
      field.type,
      field.bits.length > 0 ? withRangesFlipped(field, value[field.name]) : value[field.name],
    );
    return [
      model.packing === "union" ? `r.set_${field.name}(${whole});` : `r.${field.name} = ${whole};`,
      ...field.bits.map(({ name }) => `let _ = r.set_${name}(${value[name]});`),
    ];
  });
  const variable = model.variableFields.map(({ name, content }) => {
    if (content.kind === "string") return `r.${name} = ${text(value[name])}.into();`;
    if (content.kind === "bytes") return `r.${name} = &[${value[name]}];`;
    return `r.${name} = (&*Vec::leak(vec!${stored(content, value[name])})).into();`;
  });
  return `{ let mut r = ${model.name}::default(); ${[...fixed, ...variable].join("\n")} r }`;
}

function expectLeaf(found, type, value) {
  if (type.kind === "string") return `assert_eq!({ ${found} }.get(), ${text(value)});`;
  const unwrapped = `Wrap::<${typeOf(type)}>::inner(${found})`;
  if (type.kind === "record") return `{ let r = ${unwrapped}; ${expect(type.record, value)} }`;
  if (type.kind === "float") return `assert_eq!(${unwrapped}.to_bits(), ${bitsOf(type, value)});`;
  return `assert_eq!(${unwrapped}, ${plain(type, value)});`;
}

const subscripts = (indexes) => indexes.map((index) => `[${index}]`).join("");

/** Statements that check the variable `r`. */
function expect(model, value) {
  if (model.kind === "union") {
    return `let ${model.name}::${value.$type}(r) = r else { panic!() }; ${expect(caseOf(model, value), value)}`;
  }
  const fixed = givenFields(model, value).flatMap(({ name, type, bits }) => [
    ...leavesOf(type, value[name]).map(([leaf, element, indexes]) =>
      expectLeaf(`r.${name}${model.packing === "union" ? "()" : ""}${subscripts(indexes)}`, leaf, element),
    ),
    ...bits.map((range) => `assert_eq!(r.${range.name}(), ${value[range.name]});`),
  ]);
  const variable = model.variableFields.flatMap(({ name, content }) => {
    if (content.kind === "string") return `assert_eq!(r.${name}.get(), ${text(value[name])});`;
    if (content.kind === "bytes") return `assert_eq!(r.${name}, &[${value[name]}]);`;
    return [
      `assert_eq!(r.${name}.len(), ${value[name].length});`,
      ...leavesOf(content, value[name]).map(([leaf, element, [first, ...rest]]) =>
        expectLeaf(`r.${name}.get(${first}).unwrap()${subscripts(rest)}`, leaf, element),
      ),
    ];
  });
  return [...fixed, ...variable].join("\n");
}

/** `samples` are `{ file, model, value }`. Each generated module has its own `records`, and so its own `Wrap`. */
export function rustProgram(samples) {
  const files = [...new Set(samples.map(({ file }) => file))];
  const modules = files.map((file) => {
    const own = samples.filter((sample) => sample.file === file);
    const decode = ({ model, value }) =>
      `{ let bytes = read(); let r = ${model.name}::decode(&bytes[1..]).unwrap(); ${expect(model, value)} }`;
    return `mod ${file};
      mod of_${file} {
        use crate::${file}::*;
        include!("samples.rs");
        pub fn encode() { ${own.map(({ model, value }) => `print(&${build(model, value)});`).join("\n")} }
        pub fn decode() { ${own.map(decode).join("\n")} }
      }`;
  });
  const calls = (verb) => files.map((file) => `of_${file}::${verb}();`).join(" ");
  return `${modules.join("\n")}
    fn main() { if std::env::args().any(|word| word == "encode") { ${calls("encode")} } else { ${calls("decode")} } }`;
}
