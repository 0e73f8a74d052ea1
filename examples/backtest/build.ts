// A build script, which generates this example's code.
import { generate } from "layoutgen";

const [out = "generated/examples"] = process.argv.slice(2);
const { files } = await generate("examples/backtest/backtest.yaml", { out, strict: true });
for (const { path, found } of files) console.log(found === "current" ? `${path} is up to date` : `wrote ${path}`);
