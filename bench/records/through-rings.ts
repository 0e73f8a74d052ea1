// Each workload through a ring, in one process.
import * as generated from "../../generated/bench/records.js";
import { COUNT, EPOCH, ids, type Passes, symbols, TEXT, times, total } from "./inputs.js";

const { Book, Books, Envelopes, Events, Logs, Packeds, Plain, Plains, Swappeds, Tick, Ticks } = generated;

interface Topic<Writer, Reader> {
  openWriter(options: { path: string }): Promise<Writer>;
  openReader(options: { path: string }): Promise<Reader>;
}

type Workload = (path: string) => Promise<Passes>;

function through<Writer extends { batch(body: () => void): void }, Batch>(
  topic: Topic<Writer, { drain(handler: (batch: Batch) => undefined): number }>,
  write: (writer: Writer) => void,
  read: (batch: Batch) => number,
): Workload {
  return async (path) => {
    const writer = await topic.openWriter({ path });
    const reader = await topic.openReader({ path });
    const body = (): void => write(writer);
    const handler = (batch: Batch): undefined => void (total[0]! += read(batch));
    return {
      write: () => writer.batch(body),
      read() {
        for (let seen = 0; seen < COUNT;) seen += reader.drain(handler);
      },
    };
  };
}

type Numbers = Omit<generated.Plain, "$at">;

let n = 0;
let first = 0;

function fillNumbers(record: Numbers): void {
  record.seq = n;
  record.qty = n & 1023;
  record.price = n & 255;
  record.venue = 7;
}

function writeNumbers(writer: { write(fill: typeof fillNumbers): void }): void {
  for (n = 0; n < COUNT; n++) writer.write(fillNumbers);
}

function readNumbers(batch: Iterable<Numbers>): number {
  let sum = 0;
  for (const record of batch) sum += record.seq + record.qty + record.price + record.venue;
  return sum;
}

function fillTick(tick: generated.TickEditor): void {
  tick.id = times[n]!;
  tick.price = n & 255;
  tick.symbol = symbols[n & 63]!;
}

function fillUnique(tick: generated.TickEditor): void {
  tick.id = times[n]!;
  tick.price = n & 255;
  tick.symbol = ids[first + n]!;
}

function readTicks(batch: Iterable<generated.TickView>): number {
  let sum = 0;
  for (const tick of batch) sum += (tick.id > EPOCH ? 1 : 0) + tick.price + tick.symbol.length;
  return sum;
}

function fillBook({ levels }: generated.BookEditor): void {
  for (let k = 0; k < 5; k++) {
    const level = levels.at(k);
    level.px = k;
    level.qty = n;
  }
}

function fillAdd(add: generated.AddEditor): void {
  add.seq = n;
  add.price = n & 255;
  add.qty = (n & 1023) + 7;
}

function fillCancel(cancel: generated.CancelEditor): void {
  cancel.seq = n + (n & 255) + (n & 1023) + 7;
}

export const throughRings: Record<string, Workload> = {
  plain: through(Plains, writeNumbers, readNumbers),
  swapped: through(Swappeds, writeNumbers, readNumbers),
  packed: through(Packeds, writeNumbers, readNumbers),
  header: through(Envelopes, writeNumbers, readNumbers),
  tick: through(
    Ticks,
    (writer) => {
      for (n = 0; n < COUNT; n++) writer.write(fillTick);
    },
    readTicks,
  ),
  unique: through(
    Ticks,
    (writer) => {
      first = (first + COUNT) % ids.length;
      for (n = 0; n < COUNT; n++) writer.write(fillUnique);
    },
    readTicks,
  ),
  book: through(
    Books,
    (writer) => {
      for (n = 0; n < COUNT; n++) writer.write(fillBook);
    },
    (batch) => {
      let sum = 0;
      for (const book of batch) for (const level of book.levels) sum += level.px * level.qty;
      return sum;
    },
  ),
  log: through(
    Logs,
    (writer) => {
      for (n = 0; n < COUNT; n++) writer.publish({ time: times[n]!, text: TEXT });
    },
    (batch) => {
      let sum = 0;
      for (const log of batch) sum += log.text.length;
      return sum;
    },
  ),
  union: through(
    Events,
    ({ cases }) => {
      for (n = 0; n < COUNT; n++) {
        if (n & 1) cases.Cancel.write(fillCancel);
        else cases.Add.write(fillAdd);
      }
    },
    (batch) => {
      let sum = 0;
      for (const event of batch) {
        if (event.$type === "Add") sum += event.seq + event.price + event.qty;
        else if (event.$type === "Cancel") sum += event.seq;
      }
      return sum;
    },
  ),
  plainObjects: through(
    Plains,
    (writer) => {
      for (n = 0; n < COUNT; n++) writer.publish({ seq: n, qty: n & 1023, price: n & 255, venue: 7 });
    },
    (batch) => {
      let sum = 0;
      for (const view of batch) {
        const record = Plain.toObject(view);
        sum += record.seq + record.qty + record.price + record.venue;
      }
      return sum;
    },
  ),
  tickObjects: through(
    Ticks,
    (writer) => {
      for (n = 0; n < COUNT; n++) writer.publish({ id: times[n]!, price: n & 255, symbol: symbols[n & 63]! });
    },
    (batch) => {
      let sum = 0;
      for (const view of batch) {
        const tick = Tick.toObject(view);
        sum += (tick.id > EPOCH ? 1 : 0) + tick.price + tick.symbol.length;
      }
      return sum;
    },
  ),
  bookObjects: through(
    Books,
    (writer) => {
      const book = { levels: Array.from({ length: 5 }, (_, px) => ({ px, qty: 0 })) };
      for (n = 0; n < COUNT; n++) {
        for (let k = 0; k < 5; k++) book.levels[k]!.qty = n;
        writer.publish(book);
      }
    },
    (batch) => {
      let sum = 0;
      for (const view of batch) for (const level of Book.toObject(view).levels) sum += level.px * level.qty;
      return sum;
    },
  ),
  async awaited(path) {
    const writer = await Plains.openWriter({ path });
    const reader = await Plains.openReader({ path });
    return {
      write: () => writer.writeMany(COUNT, (record, index) => fillNumbers(((n = index), record))),
      async read() {
        let sum = 0;
        for await (const record of reader) {
          sum += record.seq + record.qty + record.price + record.venue;
          if (record.seq === COUNT - 1) break;
        }
        total[0]! += sum;
      },
    };
  },
};
