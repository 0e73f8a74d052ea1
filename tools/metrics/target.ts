import { causeOf, OptionError } from "../../generator/common/failure.js";
import { findDefinition } from "../../generator/definitions.js";
import { schemaFrom } from "../../generator/load-schema.js";
import { inspector, type Report } from "../inspect/inspect.js";
import type { Job } from "../job.js";
import { type Address, type Place, placeIn, spellPlace } from "../open/address.js";
import { type Sample, samplesOf } from "./samples.js";

/** A ring or a table that is watched. It may be missing for a while, and come back with another schema. */
export class Target {
  /** Its label, which must be known even while it is not there. */
  readonly name: string;
  private readonly address: Address;
  private readonly job: Job;
  private look: (() => Promise<Report>) | undefined;
  private trouble: string | undefined;

  constructor(address: Address, job: Job) {
    const where = placeIn(address);
    const schema = address.schema === undefined ? undefined : schemaFrom(address.schema, { assuming: true });
    const model = schema && findDefinition(schema, address.topic!, ["topic", "region"]);
    const { location } = (model?.kind === "topic" ? model.transport : (model ?? {})) as { location?: Place };
    this.name = spellPlace(where) ?? spellPlace(location ?? {}) ?? model?.name ?? "";
    this.address = { ...address, schema };
    this.job = job;
  }

  async samples(): Promise<Sample[]> {
    try {
      const report = (await this.look?.().catch(() => undefined)) ?? (await this.lookAnew());
      this.trouble = undefined;
      return samplesOf(this.name, report);
    } catch (error) {
      // A wrong call never comes right.
      if (error instanceof OptionError) throw error;
      const trouble = causeOf(error);
      if (trouble !== this.trouble) this.job.warn(trouble);
      this.trouble = trouble;
      return samplesOf(this.name, undefined);
    }
  }

  private async lookAnew(): Promise<Report> {
    this.look = undefined;
    this.look = await inspector(this.address);
    return this.look();
  }
}
