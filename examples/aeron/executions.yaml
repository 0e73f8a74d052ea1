# Imported with: layoutgen import examples/aeron/executions.xml
layoutgen: 1

records:
  messageHeader:
    fields:
      blockLength: u16
      templateId: u16
      schemaId: { repr: u16, expect: 7 }
      version: { repr: u16, default: 0, cap: 0 }

  Filled:
    block_length: messageHeader.blockLength + 8
    min_block_length: 32
    fields:
      messageHeader: messageHeader
      order: u32
      symbol: { repr: "string[8]", pad: zeros, encoding: latin1 }
      qty: u32
      price: f64
      venue: { repr: string, len_prefix: u16 }

  Rejected:
    block_length: messageHeader.blockLength + 8
    min_block_length: 12
    fields: { messageHeader: messageHeader, order: u32, reason: { repr: string, len_prefix: u16 } }

unions:
  Message: { tag: messageHeader.templateId, cases: { 1: Filled, 2: Rejected } }

# Importing again replaces this file only while it is unedited: 47b502d6083b
