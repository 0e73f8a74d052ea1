import { SCALE, SEED } from "../support/scale.js";
import { testQueues } from "./support/queues.js";

testQueues(1500 * SEED + 4, 22 * SCALE);
