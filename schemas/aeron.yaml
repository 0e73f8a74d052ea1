doc: |
  What a client shares with Aeron's media driver: the control file cnc.dat, version 0.2, and the logs.
  A topic on Aeron needs none of this. layoutgen's client is made from it.

imports: [layoutgen:agrona]

records:
  Control:
    doc: The start of cnc.dat. The buffers follow it in the order of their lengths.
    packing: packed
    size: 128
    fields:
      version: { repr: i32, doc: "Major, minor and patch, a byte each. It is stored last." }
      to_driver_length: i32
      to_clients_length: i32
      counter_metadata_length: i32
      counter_values_length: i32
      error_log_length: i32
      client_timeout_ns: i64
      started_ms: i64
      pid: i64

  ToDriverTrailer:
    doc: The words that follow the cursors of the ring of commands.
    size: 768
    fields:
      next_id: { repr: i64, at: 512, doc: Clients and commands take their ids from it. }
      heartbeat_ms: { repr: i64, at: 640, doc: The driver's. It is -1 after a shutdown. }

  CounterMetadata:
    doc: The key, from `registration` on, is zeroed when the counter is freed. A heartbeat's has no session or stream.
    size: 512
    fields:
      state: { repr: i32, at: 0 }
      type: { repr: i32, at: 4 }
      registration: { repr: i64, at: 16 }
      session: { repr: i32, at: 24 }
      stream: { repr: i32, at: 28 }

  CounterValue:
    doc: All of it stays until the counter is used again.
    size: 128
    fields:
      value: { repr: i64, at: 0 }
      registration: { repr: i64, at: 8 }
      reference: { repr: i64, at: 24, doc: The log that a subscriber's position is in. Older drivers leave it 0. }

  LogMetadata:
    doc: The end of a log's file, which starts with three terms.
    size: 4096
    fields:
      tail_offset: { repr: u32, at: 0, doc: The first term's tail. Those of the other two follow. }
      tail_term_id: { repr: i32, at: 4 }
      active_term_count: { repr: i32, at: 24 }
      end_position: { repr: i64, at: 128, doc: The largest i64 until the publisher has closed. }
      is_connected: { repr: i32, at: 136 }
      initial_term_id: { repr: i32, at: 264 }
      mtu: { repr: i32, at: 272 }
      term_length: { repr: i32, at: 276 }
      page_size: { repr: i32, at: 280 }
      receiver_window: { repr: i32, at: 288, doc: "Only in a log that a receiver fills, as is `reliable`." }
      reliable: { repr: u8, at: 491 }

  Frame:
    doc: The header of each frame of a term. Frames are aligned to its size.
    packing: packed
    fields:
      length: { repr: i32, doc: "Of this header and the payload. It is stored last, and is negative before that." }
      version: u8
      flags: u8
      type: u16
      term_offset: i32
      session: i32
      stream: i32
      term_id: i32
      reserved: i64

  AddExclusivePublication:
    packing: packed
    fields: { client: i64, id: i64, stream: i32, channel: &text { repr: string, len_prefix: u32 } }
  AddSubscription:
    packing: packed
    fields: { client: i64, id: i64, registration: i64, stream: i32, channel: *text }
  RemovePublication:
    packing: packed
    fields: { client: i64, id: i64, registration: i64, flags: u64 }
  RemoveSubscription:
    packing: packed
    fields: { client: i64, id: i64, registration: i64 }
  CloseClient:
    packing: packed
    fields: { client: i64, id: i64 }

  Refusal:
    packing: packed
    fields: { id: i64, code: i32, message: *text }
  PublicationReady:
    packing: packed
    fields: { id: i64, log: i64, session: i32, stream: i32, limit_counter: i32, status_counter: i32, file: *text }
  SubscriptionReady:
    packing: packed
    fields: { id: i64, status_counter: i32 }
  ImageAvailable:
    doc: An image is one publisher's log, as one subscription sees it. The name of its source follows the file's.
    packing: packed
    fields: { log: i64, session: i32, stream: i32, subscription: i64, position_counter: i32, file: *text }
  ImageUnavailable:
    packing: packed
    fields: { log: i64, subscription: i64, stream: i32, channel: *text }

unions:
  Command:
    tag: header.type
    cases:
      { 2: RemovePublication, 3: AddExclusivePublication, 4: AddSubscription, 5: RemoveSubscription, 11: CloseClient }
  Notice:
    tag: header.type
    cases:
      0xF01: Refusal
      0xF02: ImageAvailable
      0xF05: ImageUnavailable
      0xF06: PublicationReady
      0xF07: SubscriptionReady

enums:
  CounterState: { repr: i32, values: { unused: 0, allocated: 1 } }
  CounterType:
    repr: i32
    values: { publisher_limit: 1, sender_position: 2, receiver_reach: 3, subscriber_position: 4, client_heartbeat: 11 }
  SystemCounter: { repr: i32, values: { gap_fills: 23 } }
  FrameType: { repr: u16, values: { padding: 0, data: 1 } }
  FrameFlag: { repr: u8, values: { end: 0x40, begin: 0x80 } }
  RefusalCode: { repr: i32, values: { invalid_channel: 1, storage_space: 12 } }

topics:
  ToDriver: { payload: Command, shm_ring: { layout: AgronaManyToOne, on_overflow: fail } }
  ToClients: { payload: Notice, shm_ring: { layout: AgronaBroadcast, on_overflow: drop } }
