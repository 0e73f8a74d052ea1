// `publish_bytes`, which C and Rust have for records that are encoded already.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchRing } from "../../support/scratch.js";
import { note, older, quote, startEnd } from "./programs.js";

const hexOf = (type, value) => Buffer.from(type.encode(value)).toString("hex");

export function testForwarding(language) {
  async function open(topic) {
    const { name, path } = scratchRing();
    const writer = await startEnd(language, older, topic, name).must("open writer");
    return { writer, path, reader: await startEnd("Node", older, topic, name).must("open observer") };
  }

  test.for([
    ["Plain", "Quote", quote],
    ["Orders", "Quote", quote],
    ["Notes", "Note", note],
    ["Events", "Event", (n) => ({ $type: "Add", n })],
  ])("%s takes one whole record, and nothing shorter or longer", async ([topic, type, make]) => {
    const { writer, reader } = await open(topic);
    const hex = hexOf(older[type], make(5));
    for (const verb of ["forward", "try-forward"]) {
      for (const short of ["", hex.slice(0, -2)]) expect(await writer.ask(`${verb} ${short}`)).toMatch(/^OUTOFBOUNDS/);
      const whole = `expected one ${type}, which ends after ${hex.length / 2} bytes, found ${hex.length}`;
      expect(await writer.ask(`${verb} ${hex}${hex}`)).toMatch(new RegExp(`^INVALIDARGUMENT .*${whole}`));
      await writer.must(`${verb} ${hex}`);
      expect(await reader.get()).toMatchObject(make(5));
    }
    expect(await reader.getAll()).toEqual([]);
  });

  test.for([
    ["padding", "Plain", hexOf(older.Quote, quote(1)).replace(/..$/, "ee")],
    ["a case that is not listed", "Events", "77c0ffeec0ffee"],
  ])("%s is kept", async ([, topic, hex]) => {
    const { writer, path } = await open(topic);
    await writer.must(`forward ${hex}`);
    expect(readFileSync(path).includes(hex, "hex")).toBe(true);
  });

  test("a full ring takes no more", async () => {
    const { writer } = await open("Plain");
    const line = `try-forward ${hexOf(older.Quote, quote(1))}`;
    await writer.must(...Array(8).fill(line));
    expect(await writer.ask(line)).toMatch(/^RINGFULL/);
  });
}
