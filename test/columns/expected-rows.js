// What docs/columns.md says becomes of `decode`'s JSON, in the spelling of read-tables.py. It goes by the model, and
// shares no code with the tools.

/** A value that no column of its type can hold. */
export class Beyond extends Error {}
/** A time that is valid, but beyond the microseconds in which DuckDB keeps it. */
export class BeyondDuckDb extends Error {}

const NANOSECONDS = { s: 10n ** 9n, ms: 10n ** 6n, us: 10n ** 3n, ns: 1n };
const fits = (value) => BigInt.asIntN(64, value) === value;

function integer({ size, decimals, time }, json) {
  if (decimals) {
    const [whole] = json.replace("-", "").split(".");
    if (whole.replace(/^0$/, "").length + decimals > 38) throw new Beyond();
    return `decimal ${json}`;
  }
  if (!time) return `${size > 8 ? "text" : "int"} ${json}`;
  const nanoseconds = BigInt(json) * NANOSECONDS[time];
  if (!fits(BigInt(json) * (time === "s" ? 1000n : 1n))) throw new Beyond();
  if (!fits(nanoseconds / 1000n)) throw new BeyondDuckDb();
  return `time ${nanoseconds}`;
}

function float(json) {
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(Number(json));
  return `float ${json === "NaN" ? json : bytes.toString("hex")}`;
}

const typeOfRange = ({ low, high, signed, enum: names }) =>
  names ? { kind: "enum" } : low === high && !signed ? { kind: "bool" } : { kind: "int", size: (high - low + 1) / 8 };

const propertiesOf = ({ fields, constants, tail }) =>
  [...fields, ...constants, ...tail].flatMap(({ name, type, bits = [] }) => [
    [name, type],
    ...bits.map((range) => [range.name, typeOfRange(range)]),
  ]);

/** Without a record, it is a case that its union does not list. */
export const rowOf = (record, json) =>
  record
    ? Object.fromEntries(propertiesOf(record).map(([name, type]) => [name, valueOf(type, json[name])]))
    : { $tag: `text ${json.$tag}`, $bytes: `bytes ${json.$bytes}` };

const structOf = (record, json) => (record && propertiesOf(record).length === 0) || rowOf(record, json);

export const casesOf = (union) => [...union.cases.map(({ record }) => [record.name, record]), ["$unknown"]];

/** A type without what says how long it is. */
const contentOf = (type) => (type.inner || type.content ? contentOf(type.inner ?? type.content) : (type.value ?? type));

function valueOf(stored, json) {
  if (json === null || json === undefined) return null;
  const type = contentOf(stored);
  if (type.element) return json.map((element) => valueOf(type.element, element));
  if (type.record) return structOf(type.record, json);
  if (type.union) {
    const members = casesOf(type.union).map(([name, record]) => [
      name,
      name === json.$type ? structOf(record, json) : null,
    ]);
    return { $type: `text ${json.$type}`, ...Object.fromEntries(members) };
  }
  if (type.kind === "int") return integer(type, json);
  if (type.kind === "float") return float(json);
  return type.kind === "bool" ? json : `${type.kind === "bytes" ? "bytes" : "text"} ${json}`;
}

/** The record or union at the bottom of a type, if there is one. */
function definitionIn(stored) {
  const type = contentOf(stored);
  return type.element ? definitionIn(type.element) : (type.record ?? type.union);
}

const recordsOf = (model) => (model.kind === "union" ? model.cases.map(({ record }) => record) : [model]);

/** Each path that `rows` could be given, with the record or union at its end. */
export const pathsIn = (model) =>
  recordsOf(model).flatMap((record) =>
    propertiesOf(record).flatMap(([name, type]) => {
      const inner = definitionIn(type);
      return inner ? [[[name], inner], ...pathsIn(inner).map(([path, last]) => [[name, ...path], last])] : [];
    }),
  );

export const valuesAt = (values, [name, ...path]) =>
  name === undefined ? values : valuesAt(values.flatMap((value) => [value[name]].flat(Infinity)).filter(Boolean), path);

/** The rows of each table that these records or cases give. */
export function tablesOf(model, values) {
  if (model.kind === "record") return { [model.name]: values.map((json) => rowOf(model, json)) };
  const rowsOf = (name, record) =>
    values.flatMap((json, order) => (json.$type === name ? [{ $order: `int ${order}`, ...rowOf(record, json) }] : []));
  return Object.fromEntries(casesOf(model).map(([name, record]) => [name, rowsOf(name, record)]));
}
