import { ts } from "ts-morph";
import type { Schema } from "../../model/model.js";
import { flatten } from "../../model/scope.js";
import { printModule } from "./module.js";

const runtime = (part: string): string => new URL(`../../../runtime/${part}/internal.js`, import.meta.url).href;

/** The schema and its imports as one JavaScript module, which runs from anywhere on this copy of the runtime. */
export function toExecutable(schema: Schema): string {
  const source = printModule(flatten(schema), {
    records: runtime("records"),
    topics: runtime("topics"),
    sibling: ({ moduleName }) => moduleName,
  });
  const compilerOptions = { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.ESNext, removeComments: true };
  return ts.transpileModule(source, { compilerOptions }).outputText;
}
