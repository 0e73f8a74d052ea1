import { spawnSync } from "node:child_process";
import { build, projectPath } from "../workshop.js";

const launcher = build("launcher", "cc", "-O2", projectPath("examples/perf/launcher.c"));
const command = [process.execPath, projectPath("dist/examples/perf/print-faults.js")];
process.exitCode = spawnSync(launcher, command, { stdio: "inherit" }).status ?? 1;
