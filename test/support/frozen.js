import { readFileSync } from "node:fs";
import { parseDocument } from "yaml";
import { projectPath } from "./scratch.js";

export const FROZEN = projectPath("test/compatibility/frozen");

/** A release's schema after the changelog's upgrade step for records that do not state their packing. */
export function packedSchema(release) {
  const schema = parseDocument(readFileSync(`${FROZEN}/${release}/schema.yaml`, "utf8"));
  for (const { value } of schema.get("records").items) if (!value.has("packing")) value.set("packing", "packed");
  return schema.toString({ lineWidth: 0 });
}

/** The same, after the step for a record that is larger than its ring's owner allows. */
export const upgradedSchema = (release) =>
  packedSchema(release).replace(/(?<=AgronaOneToOne.*buffer_size: )512/, "1024");

/** After the step for an `align` that pads a variable record's fixed part. */
export const alignedSchema = () =>
  readFileSync(`${FROZEN}/0.1.0/aligned/schema.yaml`, "utf8").replace("align: 8", "$&, size: 8");
