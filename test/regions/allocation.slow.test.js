import { expect, test } from "vitest";
import { bytesForEach } from "../support/allocation.js";
import { scratchRing } from "../support/scratch.js";
import { regions } from "./support.js";

/** Other callbacks have been through the same calls first, as in any real program. */
const setUp = (name) => `
  import { ${name} } from ${JSON.stringify(regions.$url)};
  const region = await ${name}.open({ path: ${JSON.stringify(scratchRing().path)}, write: true, count: 4 });
  for (let n = 0; n < 100; n++) {
    region.update((quote) => void (quote.qty = n), 0);
    region.update((quote) => void (quote.ask = n / 8), 1);
    region.read((quote) => quote.qty, 0);
    region.read((quote) => quote.ask, 1);
  }
  const total = new Float64Array(1);`;

test.for(["Top", "LockedQuotes", "Quotes"])("once compiled, read and update of %s allocate nothing", async (name) => {
  const statements = [
    "total[0] += region.read((quote) => quote.ask - quote.bid + quote.qty, n & 3);",
    "region.update((quote) => void ((quote.bid = quote.ask += 0.25), quote.qty++), n & 3);",
  ];
  for (const statement of statements) expect(await bytesForEach(setUp(name), statement), statement).toBeLessThan(1);
});
