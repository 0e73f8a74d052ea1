import { expect, test } from "vitest";
import { parse } from "yaml";
import { importSchema } from "../../dist/generator/import/import-schema.js";
import { expectNoControls } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { project } from "./support/samples.js";
import { COMMON_TYPES, hex, schemaOf } from "./support/sbe.js";

const withSchema = (xml) => project({ "common.xml": COMMON_TYPES, "schema.xml": xml });
const imported = (xml) => importSchema(withSchema(xml).path("schema.xml"));

const ORDER = `<types>
  <type name="Qty" primitiveType="int16" presence="optional" nullValue="-1"/>
  <type name="Code" primitiveType="char" length="3" characterEncoding="ISO-8859-1"/>
  <type name="Venue" primitiveType="char" presence="constant">XLON</type>
  <enum name="Side" encodingType="char"><validValue name="Buy">1</validValue><validValue name="Sell">2</validValue></enum>
  <set name="Flags" encodingType="uint16"><choice name="hidden">0</choice><choice name="last">9</choice></set>
  <composite name="Price">
    <type name="mantissa" primitiveType="int32"/><type name="exponent" primitiveType="int8" presence="constant">-2</type>
  </composite>
  <composite name="Level"><ref name="price" type="Price"/><ref name="qty" type="Qty" offset="6"/></composite>
  <composite name="blob"><type name="length" primitiveType="uint16"/><type name="varData" primitiveType="uint8" length="0"/></composite>
</types>
<sbe:message name="Order" id="3" blockLength="20">
  <field name="level" id="1" type="Level"/>
  <field name="code" id="2" type="Code" offset="9"/>
  <field name="venue" id="3" type="Venue"/>
  <field name="side" id="4" type="Side" presence="optional"/>
  <field name="usual" id="5" type="Side" presence="constant" valueRef="Side.Sell"/>
  <field name="flags" id="6" type="Flags"/>
  <field name="ratio" id="7" type="float" presence="optional"/>
  <group name="legs" id="8" blockLength="2">
    <field name="leg" id="9" type="uint8"/>
    <group name="fills" id="10"><field name="qty" id="11" type="Qty"/></group>
    <data name="note" id="12" type="text"/>
  </group>
  <data name="extra" id="13" type="blob"/>
</sbe:message>`;

test.for([
  [
    "littleEndian",
    "1400 0300 0700 0000 39300000 0000 ffff 00 e94100 00 0102 0000c03f 00 0200 01 05 00 0200 02 0a00 ffff 02 6869 0100 ee",
  ],
  [
    "bigEndian",
    "0014 0003 0007 0000 00003039 0000 ffff 00 e94100 00 0201 3fc00000 00 0002 01 05 00 0002 02 000a ffff 02 6869 0001 ee",
  ],
])("each part of SBE is read and written in %s order", async ([order, text]) => {
  const { Message } = await withSchema(schemaOf(ORDER, `byteOrder="${order}"`)).load(["schema.xml", "--strict"]);
  const given = {
    $type: "Order",
    level: { price: 12345 },
    code: "éA",
    flags: { hidden: true, last: true },
    ratio: 1.5,
    legs: [{ leg: 5, fills: [{ qty: 10 }, { qty: null }], note: "hi" }],
    extra: Uint8Array.of(0xee),
  };
  const order_ = Message.decode(hex(text));
  expect(order_).toMatchObject({ ...given, level: { price: 12345, qty: null }, venue: "XLON", side: null, usual: "2" });
  expect(Message.toJSON(order_).level.price).toBe("123.45");
  expect(Message.encode(given)).toEqual(hex(text));
});

const versioned = (version) => {
  const since = (first, xml) => (version >= first ? xml.replace(" id=", ` sinceVersion="${first}" id=`) : "");
  const body = `<sbe:message name="Trade" id="1">
    <field name="qty" id="1" type="uint8"/>
    ${since(1, '<field name="fee" id="2" type="uint8"/>')}
    <group name="legs" id="3">
      <field name="leg" id="4" type="uint8"/>
      ${since(1, '<field name="ratio" id="5" type="uint8"/>')}
      ${since(2, '<data name="note" id="6" type="text"/>')}
    </group>
    <data name="account" id="7" type="text"/>
    ${since(1, '<data name="trader" id="8" type="text"/>')}
  </sbe:message>
  ${since(1, '<sbe:message name="Halt" id="2"/>')}`;
  return imported(schemaOf(body, `version="${version}"`)).then(({ yaml }) => generate(yaml));
};

const TRADES = [
  hex("0100 0100 0700 0000 09    0100 02 01    02       01 41"),
  hex("0200 0100 0700 0100 09 08 0200 02 01 03 02 04    01 41 01 42"),
  hex("0200 0100 0700 0200 09 08 0200 01 01 03 01 43    01 41 01 42"),
];

test("an old message is read with a newer schema, and its newer parts are absent", async () => {
  const { Message } = await versioned(1);
  const trade = Message.decode(TRADES[0]);
  expect(trade).toMatchObject({ qty: 9, legs: [{ leg: 1 }, { leg: 2 }], account: "A" });
  expect([trade.fee, trade.legs[0].ratio, trade.trader]).toEqual([undefined, undefined, undefined]);
  expect(Message.decode(TRADES[1])).toMatchObject({ fee: 8, legs: [{ ratio: 3 }, { ratio: 4 }], trader: "B" });
});

test("a new message is read with an older schema", async () => {
  const { Message } = await versioned(0);
  expect(Message.decode(TRADES[1])).toMatchObject({ qty: 9, legs: [{ leg: 1 }, { leg: 2 }], account: "A" });
  expect(Message.decode(hex("0000 0200 0700 0100"))).toMatchObject({ $type: "$unknown", $tag: 2 });
});

test("entries from before data was added to their group are in an array of their own", async () => {
  const { Message } = await versioned(2);
  expect(TRADES.map((bytes) => Message.decode(bytes))).toMatchObject([
    { legsV0: [{ leg: 1 }, { leg: 2 }], account: "A" },
    { legsV1: [{ ratio: 3 }, { ratio: 4 }], account: "A", trader: "B" },
    { legs: [{ leg: 1, ratio: 3, note: "C" }], account: "A", trader: "B" },
  ]);
  const given = { $type: "Trade", qty: 9, fee: 8, legs: [{ leg: 1, ratio: 3, note: "C" }], account: "A", trader: "B" };
  expect(Message.encode(given)).toEqual(TRADES[2]);
});

test("a message of another schema is refused", async () => {
  const { Message } = await versioned(0);
  expect(() => Message.decode(TRADES[0].with(4, 8))).toThrow("schemaId");
});

test("--check names what a newer SBE schema has moved", async () => {
  const here = withSchema(schemaOf(ORDER));
  await here.import(["schema.xml", "-o", "order.yaml"]);
  here.write("schema.xml", schemaOf(ORDER.replace('offset="9"', 'offset="8"').replace(">-2<", ">-3<")));
  const { code, stdout } = await here.start(["import", "schema.xml", "--check", "order.yaml"]).exited;
  expect(code).toBe(1);
  expect(stdout).toContain("Order.code is at offset 17 in the schema, but 16 in the source");
  expect(stdout).toContain("Level.price has decimals 2 in the schema, but 3 in the source");
});

const message = (inside) => schemaOf(`<sbe:message name="M" id="1">${inside}</sbe:message>`);

test.for([
  [
    message('<field name="a" id="1" type="unit8"/>'),
    /schema.xml:4:53: error: unknown type "unit8"; did you mean "uint8"/,
  ],
  [message('<field name="a" id="1" type="uint8">'), /schema.xml:4:\d+: error: bad XML/],
  [
    message('<field name="a" type="int32"/><field name="b" type="int8" offset="2"/>'),
    "this overlaps the field before it",
  ],
  [message('<data name="a" type="text"/><field name="b" type="int8"/>'), "<field> must come before <data>"],
  [schemaOf('<xi:include href="file:common.xml"/>'), "only local files are included"],
  [schemaOf('<xi:include href="schema.xml"/>'), "it includes itself"],
  [schemaOf('<xi:include href="other.xml"/>'), 'cannot include "other.xml": no such file'],
  ['<!DOCTYPE a [<!ENTITY b "c">]><messageSchema id="&b;"/>', "entities are not expanded"],
  ["<html/>", "an SBE schema starts with <messageSchema>"],
])("bad XML is refused at its place: case %#", async ([xml, cause]) => {
  await expect(imported(xml)).rejects.toThrow(cause);
});

test("names and descriptions stay text", async () => {
  const { yaml } = await imported(
    message('<field name="a: *b # c" type="int8" description="*/ &#x9b;&#x202e;&#10;topics: 1"/>'),
  );
  expectNoControls(yaml);
  expect(parse(yaml).records.M.fields.a_b_c).toEqual({ repr: "i8", doc: "*/ \\u{9b}\\u{202e} topics: 1" });
});

test("a byte order mark, CRLF and UTF-16 change nothing", async () => {
  const xml = `\ufeff${schemaOf(ORDER).replaceAll("\n", "\r\n")}`;
  const texts = (await Promise.all([schemaOf(ORDER), xml, Buffer.from(xml, "utf16le")].map(imported))).map(({ yaml }) =>
    yaml.replace(/.*/, ""),
  );
  expect(new Set(texts).size).toBe(1);
});
