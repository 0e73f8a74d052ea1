# More cases in the form of fixtures/record-cases.yaml. `encoded` is what encoding gives where that is not `hex`, and
# decoding refuses each of `refused`. `scans` has what scanning other bytes comes to.

- name: "a count of 2^32 in ten bytes"
  schema: |
    records:
      Name: { fields: { text: cstring } }
      Names: { fields: { n: u64, names: "Name[n]" } }
  type: Names
  hex: "01000000000000006100"
  json: [{ "names": [{ "text": "a" }] }]
  refused: ["00000000010000006100", "ffffffffffffffff6100", "01000000000000006161"]

- name: "a length of zero, and one that ends inside the header"
  schema: |
    records:
      Ping: { fields: { size: u8, kind: u8 } }
      Text: { fields: { size: u8, kind: u8, text: "string[size - 2]" } }
    unions:
      Any: { tag: kind, byte_length: size, cases: { 1: Ping, 2: Text } }
  type: Any
  hex: "020104026869"
  json: [{ "$type": "Ping" }, { "$type": "Text", "text": "hi" }]
  refused: ["0001", "0009", "0109", "0309"]
  scans: { "02010309ff0201": "3", "02010001": "1 and a bad one" }

- name: "a tag that is not listed, and no length to pass it by"
  schema: |
    records:
      Ping: { fields: { kind: u8, id: u8 } }
    unions:
      Any: { tag: kind, cases: { 1: Ping } }
  type: Any
  hex: "01050106"
  json: [{ "$type": "Ping", "id": 5 }, { "$type": "Ping", "id": 6 }]
  scans: { "010509ff0106": "1 and a bad one" }

- name: "elements of no size"
  schema: |
    records:
      Entry: { fields: { id: u8 } }
      Group: { fields: { block: u8, n: u32, entries: { repr: "Entry[n]", block_length: block } } }
  type: Group
  hex: "01020000000506"
  json: [{ "entries": [{ "id": 5 }, { "id": 6 }] }]
  refused: ["00ffffffff", "000104000005"]

- name: "blocks from an older and a newer schema"
  schema: |
    records:
      Order:
        block_length: block
        fields: { block: u8, id: u8, qty: { repr: u16, default: 7 }, mark: { repr: u8, expect: 9 }, note: cstring }
  type: Order
  hex: "0201610004010700620007010200090a0b6300"
  json: [{ "qty": 7, "note": "a" }, { "qty": 7, "note": "b" }, { "qty": 2, "note": "c" }]
  encoded: "050107000961000501070009620005010200096300"
  refused: ["0000", "05010200086300", "0301ff6200"]

- name: "a case that nothing gives an end"
  schema: |
    records:
      Small: { fields: { value: u8 } }
      Packet: { fields: { kind: u8, body: { repr: Body, tag: kind }, end: u8 } }
    unions:
      Body: { cases: { 1-3: Small } }
  type: Packet
  hex: "020809"
  json: [{ "kind": 2, "body": { "$type": "Small", "value": 8 }, "end": 9 }]
  refused: ["040809"]

- name: "constants in the members of an anonymous union"
  schema: |
    records:
      One: { fields: { mark: { repr: u8, expect: 1 } } }
      Either: { packing: union, fields: { one: One, any: u8 } }
      Holder: { fields: { either: { repr: Either, inline: true }, last: u8 } }
  type: Holder
  hex: "0709"
  json: [{ "any": 7, "last": 9 }]

- name: "an anonymous union"
  schema: |
    records:
      Halves: { packing: c, fields: { low: u8, high: u16 } }
      Either: { packing: union, fields: { whole: u32, halves: { repr: Halves, inline: true } } }
      Flat: { packing: c, fields: { kind: u8, either: { repr: Either, inline: true }, last: u8 } }
      Askew: { fields: { flat: Flat, kind: u8, either: { repr: Either, inline: true }, name: cstring } }
  type: Askew
  hex: "01000000020003000400000005060007006100"
  json: [{ "flat": { "kind": 1, "whole": 196610, "high": 3, "last": 4 }, "kind": 5, "low": 6, "high": 7, "name": "a" }]

- name: "text padded to a whole number of words"
  schema: |
    records:
      Name: { fields: { words: u8, text: { repr: "string[4 * words]", pad: nul }, size: u8, wide: { repr: "string[]", byte_length: size + 4, pad: space, encoding: utf16 } } }
  type: Name
  hex: "0268656c6c6f0000000061002000"
  json: [{ "text": "hello", "wide": "a" }]

- name: "a few blocks of no size"
  schema: |
    records:
      Entry: { fields: { venue: { repr: u8, const: 3 } } }
      Group: { fields: { block: u8, n: u32, entries: { repr: "Entry[n]", block_length: block } } }
  type: Group
  hex: "0002000000"
  json: [{ "entries": [{ "venue": 3 }, { "venue": 3 }] }]
  refused: ["0001040000"]

- name: "a stated length that ends inside a truncated record"
  schema: |
    records:
      Fix: { byte_length: len + 1, truncated: zeros, fields: { len: u8, time: u32, altitude: u32, seen: { repr: u8, default: 9 } } }
  type: Fix
  hex: "06e80300002c01"
  json: [{ "time": 1000, "altitude": 300, "seen": 0 }]
  encoded: "09e80300002c01000000"

- name: "a truncated case, as long as its field says"
  schema: |
    records:
      Ping: { truncated: zeros, fields: { id: u16, more: u8 } }
      Frame: { fields: { size: u8, kind: u8, body: { repr: Body, tag: kind, byte_length: size }, end: u8 } }
    unions:
      Body: { cases: { 1: Ping } }
  type: Frame
  hex: "01010507"
  json: [{ "body": { "$type": "Ping", "id": 5, "more": 0 }, "end": 7 }]
  encoded: "030105000007"

- name: "varints at their limits, and in a longer form"
  schema: |
    records:
      Limits: { fields: { a: uleb32, b: sleb32, c: uleb64, d: sleb64, e: uleb32 } }
  type: Limits
  hex: "ffffffff0f8080808078ffffffffffffffffff018080808080808080807f858000"
  json: [{ "a": 4294967295, "b": -2147483648, "c": "18446744073709551615", "d": "-9223372036854775808", "e": 5 }]
  encoded: "ffffffff0f8080808078ffffffffffffffffff018080808080808080807f05"
  refused:
    [
      "ffffffff1000000000",
      "008080808008000000",
      "0000ffffffffffffffffff020000",
      "000000808080808080808080010000",
      "808080808080808080",
    ]

- name: "the check values of the checksums, under a union's tag and length"
  schema: |
    records:
      Ieee: { fields: { text: "string[9]", sum: { repr: u32_be, checksum: crc32 } } }
      Castagnoli: { fields: { text: "string[9]", sum: { repr: u32_be, checksum: crc32c } } }
      Ccitt: { fields: { text: "string[9]", sum: { repr: u16_be, checksum: crc16_ccitt } } }
      All: { fields: { kind: u8, size: u8, a: Ieee, b: Castagnoli, c: Ccitt, name: cstring, sum: { repr: u16_be, checksum: crc16_ccitt } } }
    unions:
      Any: { tag: kind, byte_length: size, cases: { 7: All } }
  type: Any
  hex: "072a313233343536373839cbf43926313233343536373839e306928331323334353637383929b100977a"
  json:
    [
      {
        "$type": "All",
        "a": { "text": "123456789" },
        "b": { "text": "123456789" },
        "c": { "text": "123456789" },
        "name": "",
      },
    ]

- name: "text that holds NULs"
  schema: |
    records:
      Signed: { fields: { mac: { repr: "string[6]", pad: zeros, encoding: latin1 } } }
  type: Signed
  hex: "00ff00410000"
  json: [{ "mac": "\0ÿ\0A" }]
