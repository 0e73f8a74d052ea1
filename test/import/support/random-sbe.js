// Random SBE schemas, of versions 1.0 and 2.0, with every kind of type, presence and version.
import { rolled, times } from "../../support/dice.js";

const INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"];

const element = (tag, attributes, ...children) => {
  const given = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return `<${tag}${given.map(([key, value]) => ` ${key}="${value}"`).join("")}>${children.flat().join("")}</${tag}>`;
};

const member = (name, primitiveType, more) => element("type", { name, primitiveType, ...more });

export const randomSbe = () =>
  rolled((dice) => {
    let count = 0;
    const name = (prefix) => `${prefix}${count++}`;
    const optional = () => ({ presence: dice.oneIn(2) ? "optional" : undefined });
    const later = () => ({ sinceVersion: dice.oneIn(3) ? dice.between(1, 3) : undefined });
    const simple = (own, more) =>
      dice.pick([
        () => member(own, dice.pick([...INTEGERS, "float", "double"]), { ...optional(), ...more }),
        () => member(own, dice.pick([...INTEGERS, "char"]), { presence: "optional", nullValue: 0, ...more }),
        () =>
          member(own, dice.pick(["char", "uint8", "int64"]), { length: dice.between(2, 9), ...optional(), ...more }),
        () => member(own, "char", { length: 8, characterEncoding: dice.pick(["UTF-8", "UTF-16LE"]), ...more }),
        () =>
          element(
            "enum",
            { name: own, encodingType: dice.pick(["char", "uint8"]), ...more },
            element("validValue", { name: "A" }, "1"),
          ),
        () =>
          element(
            "set",
            { name: own, encodingType: dice.pick(["uint8", "uint64"]), ...more },
            element("choice", { name: "on" }, "3"),
          ),
      ])();
    const constant = (own, value) => element("type", { name: own, primitiveType: "int8", presence: "constant" }, value);
    const names = times(12, () => name("T"));
    const types = names.map((own) =>
      dice.pick([
        () => simple(own, later()),
        () => simple(own),
        () => constant(own, "7"),
        () => element("composite", { name: own }, member("mantissa", "int64", optional()), constant("exponent", "-4")),
        () =>
          element("composite", { name: own, ...later() }, member(name("m"), dice.pick(INTEGERS)), simple(name("m"))),
      ])(),
    );
    const parts = (depth) => [
      times(dice.between(0, 5), () => {
        const type = dice.pick([...names, ...names, ...INTEGERS]);
        return element("field", {
          name: name("f"),
          type,
          ...optional(),
          ...later(),
          alignment: depth === 2 ? dice.sometimes([8]) : undefined,
        });
      }),
      times(dice.between(0, depth), () => element("group", { name: name("g"), ...later() }, ...parts(depth - 1))),
      times(dice.between(0, 1), () => element("data", { name: name("d"), type: "text", ...later() })),
    ];
    const counts = dice.oneIn(2) ? ["numGroups", "numVarDataFields"] : [];
    const words = (own, ...members) =>
      element(
        "composite",
        { name: own },
        [...members, ...counts].map((each) => member(each, "uint16")),
      );
    const common = [
      words("messageHeader", "blockLength", "templateId", "schemaId", "version"),
      words("groupSizeEncoding", "blockLength", "numInGroup"),
      element(
        "composite",
        { name: "text" },
        member("length", "uint16"),
        member("varData", dice.pick(["char", "uint8"]), { length: 0 }),
      ),
    ];
    return element(
      "messageSchema",
      { id: 1, version: 3, byteOrder: dice.sometimes(["bigEndian"]) },
      element("types", {}, common, types),
      times(3, (id) => element("message", { name: name("M"), id }, ...parts(2))),
      element("message", { name: "Fixed", id: 3 }, parts(2)[0]),
    );
  });
