import { loadSchema } from "../../generator/load-schema.js";
import type { RegionModel, Schema } from "../../generator/model/model.js";
import { flatten } from "../../generator/model/scope.js";
import type { Region, RegionTypes } from "../../runtime/topics/index.js";
import { chooseTopic, type ChosenTopic, spellPlace, type Where, whereIn } from "./choose-topic.js";
import { findDefinition } from "../../generator/definitions.js";
import { WrongCall } from "../../cli/support/failure.js";
import { type GeneratedType, runGenerated } from "./run-generated.js";
import { schemaWithTable } from "./stored-topic.js";

export interface ChosenRegion {
  readonly model: RegionModel;
  readonly region: Region<RegionTypes>;
  readonly record: GeneratedType;
  readonly where: Where;
}

/** For the commands that can look at either. */
export async function chooseTopicOrRegion(
  file: string | undefined,
  name: string | undefined,
  options: Where,
): Promise<ChosenTopic | ChosenRegion> {
  const where = whereIn(options);
  if (file !== undefined && name !== undefined) {
    const schema = loadSchema(file);
    const model = findDefinition(schema, name, ["topic", "region"]);
    return model.kind === "region" ? loadRegion(schema, model, where) : chooseTopic(schema, name, where);
  }
  const place = file === undefined ? spellPlace(where) : undefined;
  const { readStoredTable } = await import("../../runtime/regions/table-format.js");
  const text = place === undefined ? undefined : readStoredTable(where);
  if (text === undefined) return chooseTopic(file, name, where);
  const schema = schemaWithTable(text, `the schema in ${place}`);
  return loadRegion(schema, schema.regions[0]!, where);
}

async function loadRegion(schema: Schema, model: RegionModel, given: Where): Promise<ChosenRegion> {
  if (given.servers !== undefined) throw new WrongCall(`--servers does not apply to ${model.name}, which is a region`);
  const where = spellPlace(given) === undefined ? { ...given, ...model.location } : given;
  if (spellPlace(where) === undefined) {
    throw new WrongCall(`${schema.path} does not say where ${model.name} is; give --name, --path or --sysv`);
  }
  const generated = await runGenerated({ ...flatten(schema), topics: [], regions: [model] });
  const region = generated[model.name] as Region<RegionTypes>;
  return { model, region, record: generated[model.record.name] as GeneratedType, where };
}
