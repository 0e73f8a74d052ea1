// Usage: keep RING FOLDER COUNT
import { fileURLToPath } from "node:url";
import { record } from "layoutgen/tools";

const [path, folder, count] = process.argv.slice(2);
const schema = fileURLToPath(new URL("../../../bench/quotes.yaml", import.meta.url));

await record({ schema, topic: "Quotes4096", path }, `${folder}/`, { consumer: true, limit: Number(count) });
console.log(JSON.stringify({ recorderMemory: process.resourceUsage().maxRSS / 1024 }));
