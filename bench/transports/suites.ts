import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { run, script, withPaths } from "../support/processes.js";
import type { Figures, Row, Suite } from "../support/suite.js";
import { verified } from "../support/tally.js";

const carry = async (way: string, address: string, count: number): Promise<Figures> =>
  verified(await run(script("transports/run", way, address, count)), count);

const throughNats = (way: string, count: number) => (): Promise<Figures> =>
  withPaths(async (store) => {
    const server = spawn("nats-server", ["-a", "127.0.0.1", "-p", "-1", "-js", "-sd", store]);
    const exited = once(server, "close");
    try {
      for await (const line of createInterface(server.stderr)) {
        const address = /client connections on (\S+)/.exec(line)?.[1];
        if (address) return await carry(way, address, count);
      }
      throw new Error("nats-server did not start");
    } finally {
      server.kill("SIGKILL");
      await exited;
    }
  });

export function transports(): Suite {
  const bare = (label: string, contender: string): Row => ({ label, contender, unit: "M/s" });
  const ours = (label: string, contender: string, against: string): Row => ({
    ...bare(label, contender),
    against,
    atLeast: 0.8,
  });
  return {
    contenders: {
      bareSocket: () => withPaths((path) => carry("bareSocket", path, 2 ** 21)),
      unix: () => withPaths((path) => carry("unix", path, 2 ** 21)),
      bareNats: throughNats("bareNats", 2 ** 19),
      nats: throughNats("nats", 2 ** 19),
      adapter: throughNats("adapter", 2 ** 19),
      bareStream: throughNats("bareStream", 2 ** 15),
      stream: throughNats("stream", 2 ** 15),
    },
    rows: [
      bare("a bare `net` socket, corked", "bareSocket"),
      ours("`unix`", "unix", "bareSocket"),
      bare("the bare NATS client", "bareNats"),
      ours("`nats`", "nats", "bareNats"),
      ours("`adapter` over that client", "adapter", "bareNats"),
      bare("the bare JetStream client", "bareStream"),
      ours("`nats` with a stream", "stream", "bareStream"),
    ],
  };
}
