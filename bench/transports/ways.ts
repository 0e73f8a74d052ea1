// Each way to carry quotes, as its two ends. The receiver calls `ready` once it is listening.
import { once } from "node:events";
import { connect as connectSocket, createServer, type Socket } from "node:net";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import type { Adapter, MessageWriter, Reader } from "layoutgen/topics";
import {
  AdapterQuotes,
  NatsQuotes,
  Quote,
  type QuoteView,
  StreamQuotes,
  UnixQuotes,
} from "../../generated/bench/quotes.js";

export interface Way {
  /** Resolves when the receiver may start, with the function that sends. */
  sender(address: string): Promise<(count: number) => Promise<void>>;
  /** Resolves when the sender may start. */
  receiver(address: string, add: (quote: QuoteView) => void): Promise<void>;
}

const FRAME = 4 + Quote.size;
/** How many records a bare sender has in flight before it waits. */
const WINDOW = 4096;
/** The client slows down when it has more publishes open than this. */
const STREAM_WINDOW = 256;

const quoteAt = (n: number): Quote => ({ seq: n, time: n, price: n & 255, qty: n & 1023, venue: 7 });

const sendingTo = (writer: MessageWriter<UnixQuotes>) => async (count: number) => {
  for (let n = 0; n < count; n++) await writer.send(quoteAt(n));
  await writer.drained();
};
const follow = (reader: Reader<UnixQuotes>, add: (quote: QuoteView) => void): void => void reader.subscribe(add);

async function natsAdapter(servers: string): Promise<Adapter> {
  const connection = await connect({ servers });
  let sent = 0;
  return {
    send: (subject, bytes) => (
      connection.publish(subject, bytes),
      ++sent % WINDOW === 0 ? connection.flush() : undefined
    ),
    async subscribe(subject, onBytes) {
      const subscription = connection.subscribe(subject, { callback: (_, { data }) => onBytes(data) });
      await connection.flush();
      return subscription;
    },
  };
}

export const ways: Record<string, Way> = {
  bareSocket: {
    async sender(path) {
      const server = createServer();
      await once(server.listen(path), "listening");
      const connected = once(server, "connection") as Promise<[Socket]>;
      return async (count) => {
        const [socket] = await connected;
        for (let first = 0; first < count; first += WINDOW) {
          socket.cork();
          for (let n = first; n < first + WINDOW; n++) {
            const frame = Buffer.allocUnsafe(FRAME);
            Quote.encodeInto(quoteAt(n), frame, frame.writeUInt32LE(Quote.size));
            socket.write(frame);
          }
          socket.uncork();
          if (socket.writableNeedDrain) await once(socket, "drain");
        }
      };
    },
    async receiver(path, add) {
      let rest = Buffer.alloc(0);
      const socket = connectSocket(path).on("data", (chunk) => {
        const bytes = Buffer.concat([rest, chunk]);
        let at = 0;
        for (; at + FRAME <= bytes.length; at += 4 + bytes.readUInt32LE(at)) add(Quote.view(bytes, at + 4));
        rest = bytes.subarray(at);
      });
      await once(socket, "connect");
    },
  },

  unix: {
    async sender(path) {
      const writer = await UnixQuotes.openWriter({ path });
      return (count) => writer.waitForReaders(1).then(() => sendingTo(writer)(count));
    },
    receiver: async (path, add) => follow(await UnixQuotes.openReader({ path }), add),
  },

  bareNats: {
    async sender(servers) {
      const { send } = await natsAdapter(servers);
      return async (count) => {
        for (let n = 0; n < count; n++) {
          const flushed = send("quotes", Quote.encode(quoteAt(n)));
          if (flushed) await flushed;
        }
      };
    },
    async receiver(servers, add) {
      await (await natsAdapter(servers)).subscribe("quotes", (bytes) => add(Quote.view(bytes)));
    },
  },

  nats: {
    sender: async (servers) => sendingTo(await NatsQuotes.openWriter({ servers })),
    receiver: async (servers, add) => follow(await NatsQuotes.openReader({ servers }), add),
  },

  adapter: {
    sender: async (servers) => sendingTo(await AdapterQuotes.openWriter({ adapter: await natsAdapter(servers) })),
    receiver: async (servers, add) =>
      follow(await AdapterQuotes.openReader({ adapter: await natsAdapter(servers) }), add),
  },

  bareStream: {
    async sender(servers) {
      const connection = await connect({ servers });
      await (await jetstreamManager(connection)).streams.add({ name: "QUOTES", subjects: ["log.quotes"] });
      const client = jetstream(connection);
      return async (count) => {
        const acknowledgements: Promise<unknown>[] = [];
        for (let n = 0; n < count; n++) {
          await acknowledgements[n % STREAM_WINDOW];
          acknowledgements[n % STREAM_WINDOW] = client.publish("log.quotes", Quote.encode(quoteAt(n)), {
            msgID: `${n}`,
          });
        }
      };
    },
    async receiver(servers, add) {
      const consumer = await jetstream(await connect({ servers })).consumers.get("QUOTES");
      await consumer.consume({ max_messages: WINDOW, callback: ({ data }) => add(Quote.view(data)) });
    },
  },

  stream: {
    sender: async (servers) => sendingTo(await StreamQuotes.openWriter({ servers })),
    receiver: async (servers, add) => follow(await StreamQuotes.openReader({ servers }), add),
  },
};
