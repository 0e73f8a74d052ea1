import { readFileSync } from "node:fs";
import { projectPath } from "./scratch.js";

export const FROZEN = projectPath("test/compatibility/frozen");

/** A release's schema after the changelog's upgrade step for a record that is larger than its ring's owner allows. */
export function upgradedSchema(release) {
  const schema = readFileSync(`${FROZEN}/${release}/schema.yaml`, "utf8");
  return schema.replace(/(?<=AgronaOneToOne.*buffer_size: )512/, "1024");
}
