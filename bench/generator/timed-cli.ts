// The command line, which also prints its time and memory.
process.on("exit", () => {
  console.log(JSON.stringify({ seconds: process.uptime(), megabytes: process.resourceUsage().maxRSS / 1024 }));
});
await import("../../cli/main.js");
