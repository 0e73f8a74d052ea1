// Usage: print-executions [COUNT]
import { Executions } from "../../generated/examples/execution-feed.js";

const reader = await Executions.openReader({ timeout: 10_000 });
let left = Number(process.argv[2] ?? Infinity);

await reader.subscribe((message) => {
  if (message.$type === "Filled") {
    console.log(`order ${message.order}: ${message.qty} ${message.symbol} at ${message.price} on ${message.venue}`);
  } else if (message.$type === "Rejected") console.log(`order ${message.order} was rejected: ${message.reason}`);
  if (--left === 0) reader.close();
});
