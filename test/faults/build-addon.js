import { mkdirSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { start } from "../support/processes.js";
import { projectPath, scratchFolder } from "../support/scratch.js";

const NODE_HEADERS = join(dirname(process.execPath), "../include/node");

/** Compiles the addon with more flags or sources, and gives an environment in which processes load that build. */
export async function buildAddon(...extra) {
  const folder = scratchFolder();
  mkdirSync(join(folder, "build/Release"), { recursive: true });
  const sources = readdirSync(projectPath("native")).filter((file) => file.endsWith(".cc"));
  await start("g++", [
    ...["-std=c++17", "-shared", "-fPIC", "-Wl,-z,nodelete", "-o", join(folder, "build/Release/layoutgen.node")],
    ...["-DNAPI_VERSION=8", "-DNAPI_DISABLE_CPP_EXCEPTIONS", "-DNODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS"],
    ...["-I", NODE_HEADERS, "-I", dirname(createRequire(import.meta.url).resolve("node-addon-api"))],
    ...sources.map((file) => projectPath(`native/${file}`)),
    ...extra,
  ]).succeeded();
  // node-gyp-build looks there instead of in the package.
  return { ...process.env, LAYOUTGEN_PREBUILD: folder };
}
