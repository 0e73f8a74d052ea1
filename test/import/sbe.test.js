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

test("entries go by their message's version", async () => {
  const { Message } = await versioned(2);
  expect(TRADES.map((bytes) => Message.decode(bytes))).toMatchObject([
    { legs: [{ leg: 1, ratio: undefined }, { leg: 2 }], account: "A" },
    { legs: [{ ratio: 3, note: undefined }, { ratio: 4 }], account: "A", trader: "B" },
    { legs: [{ leg: 1, ratio: 3, note: "C" }], account: "A", trader: "B" },
  ]);
  const given = { $type: "Trade", qty: 9, fee: 8, legs: [{ leg: 1, ratio: 3, note: "C" }], account: "A", trader: "B" };
  expect(Message.encode(given)).toEqual(TRADES[2]);
});

test("a message of any version is forwarded whole, and encoded again as a valid one", async () => {
  const schemas = await Promise.all([0, 1, 2].map(versioned));
  for (const [known, { Message }] of schemas.entries()) {
    for (const [version, bytes] of TRADES.entries()) {
      // Nothing in SBE 1.0 lets an older reader pass over data that was added to a group.
      if (version === 2 && known < 2) continue;
      expect(Message.encode(Message.view(bytes))).toEqual(bytes);
      const { messageHeader, qty, account } = schemas[2].Message.decode(Message.encode(Message.decode(bytes)));
      expect([messageHeader.version, qty, account]).toEqual([Math.min(known, version), 9, "A"]);
    }
  }
});

const loaded = async (body, attributes) => generate((await imported(schemaOf(body, attributes))).yaml);
const withFields = (types, inside, attributes = "") =>
  loaded(`<types>${types}</types><sbe:message name="M" id="1" ${attributes}>${inside}</sbe:message>`, 'version="1"');

test("a later field is absent from an older message's padding, by its own version or its type's", async () => {
  const { Message } = await withFields(
    '<type name="Late" primitiveType="uint16" sinceVersion="1"/>',
    `<field name="a" id="1" type="Late"/>
     <group name="g" id="2"><field name="b" id="3" type="int64" presence="optional" sinceVersion="1"/></group>`,
  );
  const older = hex("0200 0100 0700 0000 0000 0800 01 0000000000000000");
  const view = Message.view(older);
  expect([view.a, view.g.at(0).b]).toEqual([undefined, undefined]);
  expect(Message.toJSON(Message.decode(older))).toEqual({ ...Message.toJSON(view), a: undefined, g: [{}] });
  expect(Message.decode(older.with(6, 1))).toMatchObject({ a: 0, g: [{ b: 0n }] });
  expect(Message.decode(Message.encode({ $type: "M", a: 5, g: [{}] })).g).toEqual([{ b: null }]);
  expect(() => Message.encode({ $type: "M", messageHeader: { version: 0 }, a: 5, g: [] })).toThrow("version >= 1");
});

test("every optional field may be left out, and is null by what the XML says", async () => {
  const { Message } = await withFields(
    `<composite name="Geo"><type name="lat" primitiveType="int16"/><type name="lon" primitiveType="int16"/></composite>
     <type name="Qty" primitiveType="uint8"/>
     <type name="Letter" primitiveType="char" presence="optional" nullValue="0"/>
     <enum name="Side" encodingType="Letter"><validValue name="Buy">B</validValue></enum>
     <enum name="Status" encodingType="Letter"><validValue name="New">0</validValue></enum>
     <type name="Name" primitiveType="char" length="2"/> <type name="Key" primitiveType="uint8" length="2"/>
     <set name="Flags" encodingType="uint8"><choice name="on">0</choice></set>`,
    ["Geo", 'Qty" nullValue="0', "Letter", "Side", "Status", "Name", "Key", "Flags"]
      .map((type, id) => `<field name="f${id}" id="${id}" type="${type}" presence="optional"/>`)
      .join(""),
  );
  const bytes = hex("0d00 0100 0700 0100 00800080 00 00 00 00 0000 ffff 00");
  expect(Message.encode({ $type: "M" })).toEqual(bytes);
  expect(Message.decode(bytes)).toMatchObject({ f0: null, f1: null, f2: null, f3: null, f4: null, f5: "" });
  expect(Message.decode(bytes.fill(0x30, 13, 16))).toMatchObject({ f2: null, f3: null, f4: "0" });
});

test("an array of chars with no encoding carries any bytes", async () => {
  const { Message } = await withFields(
    '<type name="Mac" primitiveType="char" length="6"/>',
    '<field name="mac" id="1" type="Mac"/>',
  );
  for (const [mac, text] of [
    ["ff00e9004180", "ÿ\0é\0A\x80"],
    ["455300000000", "ES"],
  ]) {
    const bytes = hex(`0600 0100 0700 0100 ${mac}`);
    expect(Message.view(bytes).mac).toBe(text);
    expect(Message.encode({ $type: "M", mac: text })).toEqual(bytes);
  }
});

test("a group of constants alone is read and written, but not without end", async () => {
  const { Message } = await withFields(
    `<type name="Venue" primitiveType="char" presence="constant">X</type>
     <composite name="wide"><type name="blockLength" primitiveType="uint8"/><type name="numInGroup" primitiveType="uint32"/></composite>`,
    '<group name="g" id="1" dimensionType="wide"><field name="venue" id="2" type="Venue"/></group>',
  );
  const bytes = hex("0000 0100 0700 0100 00 02000000");
  expect(Message.decode(bytes).g).toEqual([{ venue: "X" }, { venue: "X" }]);
  expect(Message.encode({ $type: "M", g: [{}, {}] })).toEqual(bytes);
  expect(() => Message.decode(bytes.fill(0xff, 9))).toThrow("takes no bytes");
});

test("alignment counts from the start of the message", async () => {
  const { Message } = await withFields(
    "",
    `<field name="a" id="1" type="uint8"/><field name="b" id="2" type="uint8" alignment="16"/>
     <group name="g" id="3" alignment="8"><field name="c" id="4" type="uint8"/><field name="d" id="5" type="uint8" alignment="4"/></group>`,
  );
  const bytes = hex("0900 0100 0700 0100 01 00000000000000 02 0500 02 00000000 03000000 04 000000 05000000 06");
  const given = { $type: "M", a: 1, b: 2, g: [{ entry: { c: 3, d: 4 } }, { entry: { c: 5, d: 6 } }] };
  expect(Message.decode(bytes)).toMatchObject(given);
  expect(Message.encode(given)).toEqual(bytes);
});

const counted = (version, types = "") => {
  const counts = '<type name="numGroups" primitiveType="uint8"/><type name="numVarDataFields" primitiveType="uint8"/>';
  const added = (xml) => (version > 0 ? xml : "");
  const xml = schemaOf(
    `<types>${types}</types><sbe:message name="M" id="1">
      <group name="legs" id="1">
        <field name="leg" id="2" type="uint8"/>
        ${added('<group name="fills" id="3" sinceVersion="1"><data name="why" id="4" type="text"/></group>')}
        ${added('<data name="note" id="5" type="text" sinceVersion="1"/>')}
      </group>
      ${added('<group name="fees" id="6" sinceVersion="1"><field name="fee" id="7" type="uint8"/></group>')}
      <data name="account" id="8" type="text"/>
    </sbe:message>`,
    `version="${version}"`,
  );
  const common = COMMON_TYPES.replace(/name="(version|numInGroup)".*\/>/g, `$&${counts}`);
  return importSchema(project({ "common.xml": common, "schema.xml": xml }).path("schema.xml")).then(({ yaml }) =>
    generate(yaml),
  );
};

test("SBE 2.0's counts are filled in, and let an older reader pass over what was added", async () => {
  const [older, newer] = await Promise.all([0, 1].map((version) => counted(version)));
  const legs = [
    { leg: 1, fills: [{ why: "x" }], note: "a" },
    { leg: 2, fills: [], note: "" },
  ];
  const bytes = hex(`0000 0100 0700 0100 02 01  0100 02 01 01  01 0000 01 00 01 0178 0161  02 0000 00 00 01 00
    0100 01 00 00 09  0141`);
  expect(newer.Message.encode({ $type: "M", legs, fees: [{ fee: 9 }], account: "A" })).toEqual(bytes);
  const known = { legs: [{ leg: 1 }, { leg: 2 }], account: "A" };
  expect(older.Message.decode(bytes)).toMatchObject(known);
  expect(older.Message.decode(older.Message.encode(older.Message.decode(bytes)))).toMatchObject(known);
  expect(newer.Message.decode(older.Message.encode({ $type: "M", ...known }))).toMatchObject(known);

  const blob =
    '<composite name="blob"><type name="length" primitiveType="uint32"/><type name="varData" primitiveType="uint8" length="0"/></composite>';
  const unsure = await counted(0, blob);
  expect(() => unsure.Message.decode(bytes)).toThrow("has a negative length");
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
  [message('<group name="g" id="1" offset="8"/>'), "offset on <group> would change the bytes, and is not supported"],
  [message('<field name="a" type="int32" byteOrder="bigEndian"/>'), "byteOrder on <field> would change the bytes"],
  [schemaOf('<sbe:message name="M" id="1" alignment="8"/>'), "alignment on <message> would change the bytes"],
  [message('<group name="g"><field name="a" type="int32" alignment="4"/></group>'), 'it needs alignment="4" too'],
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
