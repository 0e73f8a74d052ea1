# The record is here and not imported, since V8 has to allocate a view whose class comes from another module.
records:
  AeronQuote:
    doc: As support/quote.h has it.
    fields: { seq: u32, time: { repr: u64, as: number }, price: f64, qty: u32, venue: u32 }
topics:
  AeronQuotes: { payload: AeronQuote, aeron: { channel: "aeron:ipc", stream: 1001 } }
