imports: [./executions.yaml]
topics:
  Executions: { payload: Message, aeron: { channel: "aeron:ipc", stream: 1001 } }
