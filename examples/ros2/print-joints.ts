// Prints each joint of the serialized JointState in the file that is named.
import { readFileSync } from "node:fs";
import { JointState, type NumbersView, Serialized } from "../../generated/examples/joint-state.js";

const { body } = Serialized.decode(readFileSync(process.argv[2]!));
const { stamp, frameId, name, position, velocity, effort } = JointState.view(body);

console.log(new Date(stamp.sec * 1e3 + stamp.nanosec / 1e6).toISOString(), frameId.text);
for (let joint = 0; joint < name.length; joint++) {
  const show = ({ values }: NumbersView): number | string => values?.at(joint) ?? "-";
  console.log(`${name.at(joint).text}: position ${show(position)}, velocity ${show(velocity)}, effort ${show(effort)}`);
}
