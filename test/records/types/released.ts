// A program of the first release. It is compiled against today's output, and never run.
import type { ArrayEditor, ArrayView, BytesView, JsonObject, Unknown } from "layoutgen/records";
import type { Batch, Handler } from "layoutgen/topics";
import * as schema from "./generated/schema.js";

const { Book, Envelope, Envelopes, Event, Events, Level, Levels, LossyBlobs, Side } = schema;

const bytes = new Uint8Array(256);
const editor: schema.BookEditor = Book.edit(bytes);
const view: schema.BookView = editor;
const input: schema.BookInput = view;
const plain: schema.Book = Book.toObject(view);
const json: JsonObject = Book.toJSON(input);
const levels: ArrayView<schema.LevelView> = view.levels;
const editors: ArrayEditor<schema.LevelEditor, schema.LevelInput> = editor.best;
const body: BytesView = view.body;
editors.set(0, levels.at(0));
editor.id = 1;
editor.levels = plain.levels;

class Notional extends schema.LevelView {
  get notional(): number {
    return this.price * this.qty;
  }
}

function describe(event: schema.EventView): number {
  if (event instanceof schema.PingView) return event.token;
  return event.$type === "Book" ? event.depth : event.$tag + event.$bytes.length;
}

const scan: IterableIterator<schema.LevelView> = Level.scan(bytes);
for (const level of Level.editEach(bytes)) level.side = Side.sell;
const event: schema.Event = Event.decode(bytes);
const unknown: Unknown<number> | undefined = event.$type === "$unknown" ? event : undefined;
const offset: 8 = Level.offsets.qty;

const handler: Handler<schema.Levels> = (level) => level.qty;
const reader = await Levels.openReader({ name: "/levels", onLoss: ({ lost }) => lost });
reader.poll(handler);
reader.drain((batch: Batch<schema.Levels>) => [...batch].length);
for await (const level of reader) plain.levels.push(level);

(await Levels.openWriter()).write((level) => void (level.qty = 1));
(await LossyBlobs.openWriter()).write(8, (blob) => blob.write("text"));
const events = await Events.openWriter();
events.cases.Book.write(256, (book) => void (book.title = "text"));
events.publish({ $type: "Ping", token: 1 });
const envelopes = await Envelopes.openWriter();
envelopes.publish(Envelope.view(bytes, 2), { type: 2 });

export default [json, body, Notional, describe, scan, unknown, offset];
