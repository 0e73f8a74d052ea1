import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { startScript } from "../support/processes.js";
import { projectPath, scratchFolder } from "../support/scratch.js";
import { tickAt } from "../support/ticks.js";
import { startNats, startProxy } from "./nats-server.js";
import { expectTicks, openReader, openWriter, sendTicks, take, topics, until, withCode } from "./topics.js";

const { CoreBytes, CoreTicks, StreamTicks, Tick } = topics;

afterEach(() => vi.unstubAllEnvs());

test("one message is one payload, to and from a plain client", async (context) => {
  const server = await startNats(context);
  const plain = await server.client();
  const messages = plain.subscribe("live.ticks", { max: 1 });
  await plain.flush();
  await sendTicks(await openWriter(CoreTicks, { servers: server.servers }), 0, 1);
  for await (const { data } of messages) expect(Tick.decode(data)).toEqual(tickAt(0));

  const reader = await openReader(CoreTicks, { servers: server.servers });
  for (const data of [Tick.encode(tickAt(1)), "not a tick", Tick.encode(tickAt(2))]) plain.publish("live.ticks", data);
  await expectTicks(reader, 1, 3);
  expect(reader.seenLosses).toEqual([{ reason: "corrupt", lost: 1, unit: "records" }]);
});

test("a payload past the server's limit is refused, and one at the limit arrives", async (context) => {
  const { servers } = await startNats(context, "max_payload: 2000");
  const reader = await openReader(CoreBytes, { servers });
  const writer = await openWriter(CoreBytes, { servers });
  await expect(writer.send(new Uint8Array(2001))).rejects.toThrow(withCode("OUT_OF_RANGE", /2000.*max_payload.*2001/));
  await writer.send(new Uint8Array(2000));
  expect((await take(reader, 1))[0]).toHaveLength(2000);
});

test("a stalled reader keeps bufferSize bytes and counts the rest as lost", async (context) => {
  const { servers } = await startNats(context);
  const reader = await openReader(CoreTicks, { servers, bufferSize: 3600 });
  await sendTicks(await openWriter(CoreTicks, { servers }), 0, 1000);
  await until(() => expect(reader.stats().lag).toBe(100));
  await until(() => {
    reader.poll(() => {});
    expect(reader.stats().records + reader.stats().lost).toBe(1000);
  });
  expect(reader.seenLosses[0].reason).toBe("lapped");
});

test("a reader that the server cuts off as a slow consumer reports it", async (context) => {
  const { servers } = await startNats(context, 'max_payload: 65536, max_pending: 262144, write_deadline: "100ms"');
  const slow = startScript(
    `const { CoreBytes } = await import("${topics.$url}");
     const onLoss = ({ reason }) => (console.log(reason), reader.close());
     const reader = await CoreBytes.openReader({ servers: process.argv[1], onLoss });
     console.log("ready");
     await reader.subscribe(() => {});`,
    [servers],
  );
  await slow.printed("ready");
  slow.child.kill("SIGSTOP");
  const writer = await openWriter(CoreBytes, { servers });
  for (let n = 0; n < 500; n++) await writer.send(new Uint8Array(65536));
  await writer.drained();
  slow.child.kill("SIGCONT");
  expect(await slow.succeeded()).toBe("ready\nreset\n");
});

test("a stalled server holds up the writer", async (context) => {
  const server = await startNats(context);
  const reader = await openReader(CoreTicks, { servers: server.servers });
  const writer = await openWriter(CoreTicks, { servers: server.servers, bufferSize: 3600 });
  server.signal("SIGSTOP");
  await setTimeout(50);
  const sending = sendTicks(writer, 0, 1000);
  await setTimeout(100);
  expect(writer.stats()).toMatchObject({ records: 100, lag: 100, capacity: 100 });
  server.signal("SIGCONT");
  await Promise.all([sending, expectTicks(reader, 0, 1000)]);
});

test("a reader reports a restart of the server, and goes on after it", async (context) => {
  const server = await startNats(context);
  const reader = await openReader(CoreTicks, { servers: server.servers });
  await server.stop();
  await server.start();
  const plain = await server.client();
  await until(() => {
    plain.publish("live.ticks", Tick.encode(tickAt(0)));
    expect(reader.poll(() => {})).toBeGreaterThan(0);
  });
  expect(reader.seenLosses).toEqual([{ reason: "reset", lost: 0, unit: "records" }]);
});

test("a writer reports what a broken connection left in doubt, and keeps what is sent meanwhile", async (context) => {
  const server = await startNats(context);
  const proxy = await startProxy(server);
  const reader = await openReader(CoreTicks, { servers: server.servers });
  const writer = await openWriter(CoreTicks, { servers: proxy.servers });
  proxy.muted = true;
  await Promise.all([sendTicks(writer, 0, 5), expectTicks(reader, 0, 5)]);
  proxy.cut();
  await writer.drained();
  expect(writer.stats().lost).toBe(5);

  await sendTicks(writer, 5, 10);
  proxy.muted = false;
  proxy.cut();
  await expectTicks(reader, 5, 10);
  await writer.drained();
  expect(writer.stats().lost).toBe(5);
});

test("open waits for a server only until its timeout", async (context) => {
  const server = await startNats(context);
  await server.stop();
  const where = { servers: server.servers };
  await expect(CoreTicks.openReader(where)).rejects.toThrow(withCode("RING_NOT_FOUND", server.servers));
  const [reader] = await Promise.all([openReader(CoreTicks, { ...where, timeout: 60_000 }), server.start()]);
  expect(reader.stats().records).toBe(0);
});

test("credentials come from the options, or else the environment", async (context) => {
  const { servers } = await startNats(context, "authorization { user: feed, password: sesame }");
  await expect(CoreTicks.openWriter({ servers, timeout: 60_000 })).rejects.toThrow(withCode("PERMISSION_DENIED"));
  vi.stubEnv("NATS_USER", "feed");
  vi.stubEnv("NATS_PASSWORD", "wrong");
  const writer = await openWriter(CoreTicks, { servers, connection: { user: "feed", pass: "sesame" } });
  vi.stubEnv("NATS_PASSWORD", "sesame");
  const reader = await openReader(CoreTicks, { servers });
  await Promise.all([sendTicks(writer, 0, 1), expectTicks(reader, 0, 1)]);

  const error = await CoreTicks.openReader({ servers: `nats://feed:sesame@${servers}` }).catch((error) => error);
  expect(error).toEqual(withCode("INVALID_ARGUMENT", /NATS_USER/));
  expect(error.message).not.toContain("sesame");
});

test("a subject that is not allowed is an error on both sides", async (context) => {
  const denied = '{ deny: ["live.>", "log.>"] }';
  const user = `{ user: feed, password: sesame, permissions: { publish: ${denied}, subscribe: ${denied} } }`;
  const { servers } = await startNats(context, `authorization { users: [${user}] }`);
  const options = { servers, connection: { user: "feed", pass: "sesame" } };
  await expect(CoreTicks.openReader(options)).rejects.toThrow(withCode("PERMISSION_DENIED", /live\.ticks/));
  for (const topic of [CoreTicks, StreamTicks]) {
    const writer = await openWriter(topic, options);
    await writer.send(tickAt(0));
    await expect(writer.drained()).rejects.toThrow(withCode("PERMISSION_DENIED", /\.ticks/));
    expect(writer.stats().lost).toBe(1);
  }
});

test("without the client, only opening a NATS topic fails, and it says what to install", async () => {
  const folder = scratchFolder();
  cpSync(projectPath("dist/runtime"), join(folder, "runtime"), { recursive: true });
  cpSync(projectPath("package.json"), join(folder, "package.json"));
  const script = startScript(
    `const { natsTopic } = await import(process.argv[1]);
     for (const stream of [undefined, "LOG"]) {
       await natsTopic({ name: "Ticks", subject: "ticks", stream })
         .openWriter({ servers: "a:b@refused-before-connecting" })
         .catch((error) => console.log(error.code, error.message));
     }`,
    [join(folder, "runtime/topics/internal.js")],
  );
  expect((await script.succeeded()).trimEnd().split("\n")).toEqual([
    expect.stringMatching(/^UNSUPPORTED .*npm install @nats-io\/transport-node\S+$/),
    expect.stringMatching(/^UNSUPPORTED .*npm install .*@nats-io\/jetstream/),
  ]);
});
