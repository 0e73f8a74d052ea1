import { expect, test } from "vitest";
import { bytesForEach } from "../support/allocation.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";

const generated = await generate(`
imports: [layoutgen:agrona, layoutgen:hale, layoutgen:vyukov]
records:
  Quote: { packing: c, fields: { seq: u32, qty: u32, price: f64, venue: u32 } }
topics:
  Own: { payload: Quote, shm_ring: &slots { on_overflow: block, slot_count: 16384 } }
  Overwriting: { payload: Quote, shm_ring: { <<: *slots, on_overflow: drop } }
  Many: { payload: Quote, shm_ring: { <<: *slots, producers: many } }
  Hale: { payload: Quote, shm_ring: { <<: *slots, layout: HaleRing } }
  Vyukov: { payload: Quote, shm_ring: { <<: *slots, layout: VyukovQueue } }
  AgronaOne: { payload: Quote, shm_ring: &bytes { on_overflow: block, buffer_size: 1048576, layout: AgronaOneToOne } }
  AgronaMany: { payload: Quote, shm_ring: { <<: *bytes, layout: AgronaManyToOne } }
`);

const CALLS = {
  "write and poll": "{ writer.write(fill); if (n % 1000 === 999) reader.poll(add); }",
  "write and a poll for each": "{ writer.write(fill); reader.poll(add); }",
  "publish and drain": "{ writer.publish(quote, header); if (n % 1000 === 999) reader.drain(addAll); }",
};

const topics = Object.keys(generated).filter((name) => generated[name].openReader);

test.for(topics.flatMap((topic) => Object.keys(CALLS).map((calls) => [calls, topic])))(
  "once compiled, %s on %s allocate nothing for each record",
  async ([calls, topic]) => {
    const isTyped = topic.startsWith("Agrona");
    const setUp = `
      import { ${topic} as topic } from "${generated.$url}";
      const where = { path: "${scratchRing().path}" };
      const [writer, reader] = [await topic.openWriter(where), await topic.openReader(where)];
      const [quote, header] = [{ seq: 1, qty: 2, price: 0.5, venue: 3 }, ${isTyped ? "{ type: 1 }" : "undefined"}];
      const sum = new Float64Array(1);
      function fill(editor, header) {
        ${isTyped ? "header.type = 1;" : ""}
        editor.seq = editor.qty = editor.venue = 7;
        editor.price = sum[0];
      }
      const add = (view) => void (sum[0] += view.seq + view.qty + view.price + view.venue);
      function addAll(batch) {
        for (const view of batch) sum[0] += view.seq + view.price;
      }`;
    expect(await bytesForEach(setUp, CALLS[calls])).toBeLessThan(1);
  },
);
