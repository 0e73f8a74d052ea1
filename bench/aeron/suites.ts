import { spawn } from "node:child_process";
import { once } from "node:events";
import { type Command, compile, run, script, withPaths } from "../support/processes.js";
import type { Contender, Row, Suite } from "../support/suite.js";
import { verified } from "../support/tally.js";

const { AERONMD, AERON_INCLUDE, AERON_LIB } = process.env;
const COUNT = 16 * 2 ** 20;
const unit = "M/s";

/** The driver has its default settings, but for one thread in place of three. */
const withDriver =
  (...ends: Command[]): Contender =>
  () =>
    withPaths(async (dir) => {
      const env = { ...process.env, AERON_DIR: dir, AERON_THREADING_MODE: "SHARED" };
      const driver = spawn(AERONMD!, { env, stdio: "ignore" });
      const exited = once(driver, "close");
      try {
        return verified(await run(...ends.map((end) => [...end, dir, COUNT])), COUNT);
      } finally {
        driver.kill("SIGKILL");
        await exited;
      }
    });

function suiteOf(make: (c: (...ways: string[]) => Command, node: (...ways: string[]) => Command) => Suite): Suite {
  if (!AERONMD || !AERON_INCLUDE || !AERON_LIB) {
    console.warn("skipped: AERONMD, AERON_INCLUDE and AERON_LIB do not name Aeron's C driver and client");
    return { contenders: {}, rows: [] };
  }
  const library = [`-L${AERON_LIB}`, `-Wl,-rpath,${AERON_LIB},--no-as-needed`, "-laeron"];
  const program = compile("aeron/ends.c", `-I${AERON_INCLUDE}`, ...library);
  return make(
    (...ways) => [program, ...ways],
    (...ways) => script("aeron/ends", ...ways),
  );
}

const row = (label: string, contender: string, more?: Partial<Row>): Row => ({ label, contender, unit, ...more });

/** Between two processes, over IPC. */
export const aeron = (): Suite =>
  suiteOf((c, node) => ({
    contenders: {
      offer: withDriver(c("offer", "none"), c("none", "poll")),
      claim: withDriver(c("claim", "none"), c("none", "poll")),
      poll: withDriver(c("claim", "none"), node("none", "poll")),
      drain: withDriver(c("claim", "none"), node("none", "drain")),
      subscribe: withDriver(c("claim", "none"), node("none", "subscribe")),
      publish: withDriver(node("publish", "none"), c("none", "poll")),
      write: withDriver(node("write", "none"), c("none", "poll")),
      writeMany: withDriver(node("writeMany", "none"), c("none", "poll")),
      node: withDriver(node("publish", "none"), node("none", "poll")),
    },
    rows: [
      row("C's `offer` to C", "offer"),
      row("C's `try_claim` to C", "claim"),
      row("C's `try_claim` to `poll`", "poll", { against: "claim", atLeast: 1 }),
      row("C's `try_claim` to `drain`", "drain", { against: "claim", atLeast: 1 }),
      row("C's `try_claim` to `subscribe`", "subscribe", { against: "claim" }),
      row("`publish` to C", "publish", { against: "offer", atLeast: 0.7 }),
      row("`write` to C", "write", { against: "claim", atLeast: 0.7 }),
      row("`writeMany` to C", "writeMany", { against: "claim", atLeast: 0.7 }),
      row("`publish` to `poll`", "node", { against: "offer" }),
    ],
  }));

/** Each end by itself, since a pair goes only as fast as the slower. */
export const aeronAlone = (): Suite =>
  suiteOf((c, node) => ({
    contenders: {
      offer: withDriver(c("offer", "poll")),
      claim: withDriver(c("claim", "poll")),
      publish: withDriver(node("publish", "poll")),
      write: withDriver(node("write", "drain")),
      send: withDriver(node("send", "subscribe")),
    },
    rows: [
      row("C's `offer`", "offer", { figure: "writing" }),
      row("C's `try_claim`", "claim", { figure: "writing" }),
      row("`publish`", "publish", { figure: "writing", against: "offer" }),
      row("`write`", "write", { figure: "writing", against: "claim" }),
      row("`await send`", "send", { figure: "writing", against: "offer" }),
      row("C's `poll`", "claim"),
      row("`poll`", "publish", { against: "claim" }),
      row("`drain`", "write", { against: "claim" }),
      row("`subscribe`", "send", { against: "claim" }),
    ],
  }));
