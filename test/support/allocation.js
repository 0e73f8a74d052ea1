import { start } from "./processes.js";

const PASSES = 200;
const STEPS = 10_000;

/** The heap's median growth for each run of a statement, in which `n` counts. Passes with a collection do not count. */
export async function bytesForEach(setUp, statement) {
  const program = `
    import { getHeapStatistics } from "node:v8";
    ${setUp}
    function pass() {
      for (let n = 0; n < ${STEPS}; n++) ${statement}
    }
    const growth = Array.from({ length: ${PASSES} }, () => {
      const before = getHeapStatistics().used_heap_size;
      pass();
      return (getHeapStatistics().used_heap_size - before) / ${STEPS};
    });
    const grown = growth.filter((bytes) => bytes >= 0).sort((a, b) => a - b);
    console.log(grown[grown.length >> 1]);`;
  const flags = ["--no-concurrent-recompilation", "--no-concurrent-osr", "--input-type=module"];
  return JSON.parse(await start(process.execPath, [...flags, "--eval", program]).succeeded());
}
