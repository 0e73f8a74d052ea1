// Usage: lanes TOPICS PATH COUNT
//
// Writes and reads COUNT records of each topic, in turns. It prints the first topic's tally, so its rate is one topic's.
const [topics, path, total] = process.argv.slice(2) as [string, string, string];
const lanes = [];
for (let number = 0; number < Number(topics); number++) {
  const { openLane } = (await import(`./lane.js?${number}`)) as typeof import("./lane.js");
  lanes.push(await openLane(number, path, Number(total)));
}
const { tally } = lanes[0]!;
while (tally.wantsMore()) for (const lane of lanes) lane.step();
if (lanes.some((lane) => lane.tally.sum !== tally.sum)) throw new Error("the topics' sums differ");
tally.print();
