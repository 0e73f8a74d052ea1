import { buildTree } from "./build-tree.js";
import { checkShape } from "./check-shape.js";
import { readInteger } from "./integers.js";
import { asMapping, Mapping, Scalar } from "./nodes.js";
import { parseYaml } from "./parse-yaml.js";
import { attempt, refuse } from "./refusal.js";
import type { SourceFile } from "./source-file.js";
import { quote } from "./wording.js";

/** A file for a later language would give a flood of unknown keys, so its version is all that is reported. */
function checkVersion(root: Mapping): void {
  const version = root.get("layoutgen");
  if (!(version instanceof Scalar) || version.blank || version.faulty) return;
  const number = attempt(() => readInteger(version));
  if (number === undefined) version.faulty = true;
  else if (number !== 1n) {
    refuse(version, `this layoutgen reads version 1 of the schema language, not ${quote(version.text)}`);
  }
}

/** The file's top-level mapping with its shape checked, or `undefined` if its faults leave nothing to go on with. */
export function readDocument(file: SourceFile): Mapping | undefined {
  if (file.faultCount > 0) return undefined;
  return attempt(() => {
    const root = buildTree(file, parseYaml(file));
    if (root instanceof Mapping) checkVersion(root);
    checkShape(root);
    return asMapping(root);
  });
}
