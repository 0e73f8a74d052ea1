import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { start } from "../support/processes.js";
import { projectPath } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";

test("the frames example hashes each picture that the camera drew", async (context) => {
  requireTools(context, "cc");
  const rgb = new Uint8Array(480 * 640 * 3);
  const expected = Array.from({ length: 20 }, (_, number) => {
    for (let pixel = 0; pixel < 480 * 640; pixel++) {
      [rgb[3 * pixel], rgb[3 * pixel + 1], rgb[3 * pixel + 2]] = [pixel % 640, pixel / 640, number];
    }
    return `frame ${number}: ${createHash("sha256").update(rgb).digest("hex")}, nearest at ${1 + number / 4} m\n`;
  });
  const output = await start(process.execPath, [projectPath("dist/examples/frames/run.js")]).succeeded();
  expect(output).toBe(expected.join(""));
});
