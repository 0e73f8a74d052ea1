import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { JointState, Serialized } from "../../dist/generated/examples/joint-state.js";
import { start } from "../support/processes.js";
import { projectPath } from "../support/scratch.js";

const example = (file) => projectPath(`examples/ros2/${file}`);

test("the example prints what its README shows", async () => {
  const program = start(process.execPath, [projectPath("dist/examples/ros2/print-joints.js"), example("arm.cdr")]);
  expect(await program.succeeded()).toBe(/```text\n([^`]+)```/.exec(readFileSync(example("README.md"), "utf8"))[1]);
});

// Serialized by Foxglove's rosmsg2-serialization. Their empty sequences end both on and off a multiple of 8.
test.for([
  [
    [[3, 4], undefined, [7, 8]],
    "0001000001f153650500000001000000000000000200000002000000610000000800000077726973745f310002000000000000000000000000000840000000000000104000000000020000000000000000001c400000000000002040",
  ],
  [
    [undefined, undefined, [2]],
    "000100000100000000000000050000006261736500000000010000000200000061000000000000000000000001000000000000000000000000000040",
  ],
])("another library's message with %j is read, and written alike", ([numbers, hex]) => {
  const { body } = Serialized.decode(Buffer.from(hex, "hex"));
  const state = JointState.decode(body);
  expect([state.position, state.velocity, state.effort].map(({ values }) => values)).toEqual(numbers);
  expect(JointState.encode(state)).toEqual(body);
});
