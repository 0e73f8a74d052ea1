import { OptionError } from "../../generator/common/failure.js";
import { findDefinition } from "../../generator/definitions.js";
import { schemaFrom } from "../../generator/load-schema.js";
import type { RegionModel, Schema } from "../../generator/model/model.js";
import type { Region, RegionTypes } from "../../runtime/topics/index.js";
import { readStoredTable } from "../internals.js";
import { type Address, type Place, placeIn, spellPlace } from "./address.js";
import { loadTopic } from "./load-topic.js";
import { onlyFor, placed, type PlacedTopic, topicAt } from "./place-topic.js";
import { type GeneratedType, runGenerated } from "./run-generated.js";
import { type Reading, schemaWithTable } from "./stored-schema.js";

export interface PlacedRegion {
  readonly model: RegionModel;
  readonly region: Region<RegionTypes>;
  readonly record: GeneratedType;
  readonly where: Place;
}

/** For the tools that only look, and so may take a layout at what it assumes. */
export async function topicOrRegionAt(address: Address, reading?: Reading): Promise<PlacedTopic | PlacedRegion> {
  const where = placeIn(address);
  if (address.schema !== undefined) {
    const schema = schemaFrom(address.schema, { assuming: true });
    const model = findDefinition(schema, address.topic!, ["topic", "region"]);
    return model.kind === "region" ? loadRegion(schema, model, where) : placed(await loadTopic(schema, model), where);
  }
  const place = spellPlace(where);
  const text = place === undefined ? undefined : readStoredTable(where);
  if (text === undefined) return topicAt(address, reading);
  const schema = schemaWithTable(text, `the schema in ${place}`);
  return loadRegion(schema, schema.regions[0]!, where);
}

async function loadRegion(schema: Schema, model: RegionModel, given: Place): Promise<PlacedRegion> {
  onlyFor("shm_ring", `${model.name}, which is a region`, given);
  const where = spellPlace(given) === undefined ? { ...given, ...model.location } : given;
  if (spellPlace(where) === undefined) {
    throw new OptionError(
      (option) =>
        `${schema.path} does not say where ${model.name} is; give ${option("name")}, ${option("path")} or ${option("sysv")}`,
    );
  }
  const generated = await runGenerated(schema, model);
  const region = generated[model.name] as Region<RegionTypes>;
  return { model, region, record: generated[model.record.name] as GeneratedType, where };
}
