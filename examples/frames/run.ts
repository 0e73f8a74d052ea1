// Starts the C camera, and hashes its frames where they lie in the ring.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { Frames } from "../../generated/examples/frames.js";
import { build, projectPath } from "../workshop.js";

const COUNT = 20;
const name = `/layoutgen-frames-${process.pid}`;

const program = build("camera", "cc", "-std=gnu11", "-O2", projectPath("examples/frames/camera.c"), "-lrt");
const camera = spawn(program, [name, String(COUNT)], { stdio: "inherit" });
process.on("exit", () => {
  camera.kill();
  Frames.remove({ name });
});

const reader = await Frames.openReader({ name, timeout: 10_000 });
await reader.subscribe((frame) => {
  const digest = frame.rgb.borrow((rgb) => createHash("sha256").update(rgb).digest("hex"));
  const nearest = frame.depth.borrow((depth) => depth.reduce((least, metres) => Math.min(least, metres)));
  console.log(`frame ${frame.number}: ${digest}, nearest at ${nearest} m`);
  if (frame.number === COUNT - 1) reader.close();
});
