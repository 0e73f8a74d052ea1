// Aeron's real driver and C client. No registry has them, so without them these tests skip, in CI too.
import { execFileSync } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { start } from "../support/processes.js";
import { projectPath, scratchFolder } from "../support/scratch.js";

const { AERONMD, AERON_INCLUDE, AERON_LIB } = process.env;

function skipWithout(context, variable, meaning) {
  if (process.env[variable]) return;
  const reason = `${variable} does not name ${meaning}`;
  console.warn(`skipped "${context.task.name}": ${reason}`);
  context.skip(reason);
}

/** Short terms, so that they rotate, and a quick clock. */
const SETTINGS = {
  AERON_THREADING_MODE: "SHARED",
  AERON_DIR_DELETE_ON_START: "true",
  AERON_TERM_BUFFER_LENGTH: "1m",
  AERON_IPC_TERM_BUFFER_LENGTH: "1m",
  AERON_TIMER_INTERVAL: "10ms",
  AERON_PUBLICATION_LINGER_TIMEOUT: "100ms",
  AERON_RCV_STATUS_MESSAGE_TIMEOUT: "20ms",
  AERON_COUNTERS_FREE_TO_REUSE_TIMEOUT: "100ms",
};

/** For a test that waits until a client is dropped. */
export const IMPATIENT = { AERON_CLIENT_LIVENESS_TIMEOUT: "1500ms", AERON_PUBLICATION_UNBLOCK_TIMEOUT: "1600ms" };

function buildPeer() {
  const source = projectPath("test/aeron/peer.c");
  const hash = createHash("sha1").update(readFileSync(source)).update(AERON_LIB).digest("hex").slice(0, 12);
  const program = projectPath(`.scratch/peers/aeron-${hash}`);
  if (existsSync(program)) return program;
  mkdirSync(projectPath(".scratch/peers"), { recursive: true });
  const draft = `${program}.${randomUUID()}`;
  const library = [`-L${AERON_LIB}`, `-Wl,-rpath,${AERON_LIB}`, "-laeron"];
  execFileSync("gcc", ["-std=gnu11", "-O2", "-Wall", `-I${AERON_INCLUDE}`, source, ...library, "-o", draft]);
  renameSync(draft, program);
  return program;
}

/** The counters that are in use. The offsets are Aeron's, and owe nothing to the schema. */
function countersIn(dir) {
  const file = readFileSync(join(dir, "cnc.dat"));
  const start = 128 + file.readInt32LE(4) + file.readInt32LE(8);
  const counters = [];
  for (let id = 0, at = start; file.readInt32LE(at) !== 0; id++, at += 512) {
    const label = file.toString("latin1", at + 132, at + 132 + file.readInt32LE(at + 128));
    const value = file.readBigInt64LE(start + file.readInt32LE(12) + 128 * id);
    if (file.readInt32LE(at) === 1) counters.push({ label, value });
  }
  return counters;
}

export async function startDriver(context, settings = {}, dir = join(scratchFolder(), "aeron")) {
  skipWithout(context, "AERONMD", "Aeron's C media driver");
  const env = { ...process.env, AERON_DIR: dir };
  const small = { AERON_COUNTERS_BUFFER_LENGTH: "1m", AERON_ERROR_BUFFER_LENGTH: "1m" };
  const driver = start(AERONMD, [], { env: { ...env, ...SETTINGS, ...small, ...settings } });
  await vi.waitFor(
    () => {
      const file = readFileSync(join(dir, "cnc.dat"));
      expect(Number(file.readBigInt64LE(40)), driver.output.stderr).toBe(driver.child.pid);
      expect(file.readInt32LE(0)).not.toBe(0);
    },
    { timeout: 20_000, interval: 10 },
  );
  return {
    ...driver,
    dir,
    env,
    /** What it keeps for clients: their counters and logs. */
    holdings: () => [
      ...countersIn(dir)
        .map(({ label }) => label)
        .filter((label) => /^(client-heartbeat|(pub|sub|snd|rcv)-)/.test(label)),
      ...["publications", "images"].flatMap((folder) => readdirSync(join(dir, folder))),
    ],
    positions: () => countersIn(dir).filter(({ label }) => /^(pub|sub)-pos/.test(label)),
    /** Starts peer.c. */
    startPeer(args) {
      skipWithout(context, "AERON_INCLUDE", "the folder of aeronc.h");
      skipWithout(context, "AERON_LIB", "the folder of libaeron.so");
      return start(buildPeer(), args, { env });
    },
    async peer(...args) {
      const peer = this.startPeer(args);
      await peer.printed("ready");
      return peer;
    },
  };
}

export async function freePort() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  await once(socket, "listening");
  const { port } = socket.address();
  await new Promise((resolve) => socket.close(resolve));
  return port;
}

export const udpChannel = (port) => `aeron:udp?endpoint=127.0.0.1:${port}|interface=127.0.0.1`;

export const CHANNELS = { IPC: async () => "aeron:ipc", UDP: async () => udpChannel(await freePort()) };
