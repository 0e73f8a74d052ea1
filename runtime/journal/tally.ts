import type { Statistics } from "@mcap/core";

const spell = (messages: number | bigint, chunks: number): string => `${messages} messages in ${chunks} chunks`;

/**
 * Holds a reader to the file's own counts. MCAP has readers pass over records that they do not know, and no checksum
 * covers an opcode or a length, so damage to those would otherwise drop whole chunks without a sign.
 */
export class Tally {
  chunks = 0;
  hasStatistics = false;
  /** Whether the reader began at the file's start. Otherwise each channel counts on from the first message that it met. */
  private readonly isWhole: boolean;
  /** By channel. */
  private readonly messages: number[] = [];

  constructor(isWhole: boolean) {
    this.isWhole = isWhole;
  }

  /** `sequence` is for a file of ours. Other tools may number their messages as they like. */
  addMessage(channel: number, sequence: number | undefined): void {
    const before = this.messages[channel] ?? (this.isWhole ? 0 : sequence!);
    if (sequence !== undefined && sequence !== before >>> 0) {
      throw new Error(`expected message ${before} of channel ${channel}, found message ${sequence}`);
    }
    this.messages[channel] = before + 1;
  }

  compare({ messageCount, chunkCount, channelMessageCounts }: Statistics): void {
    const messages = this.messages.reduce((sum, each) => sum + each, 0);
    const isAsStated = this.isWhole
      ? BigInt(messages) === messageCount && this.chunks === chunkCount
      : this.messages.every((each, channel) => each >>> 0 === Number(channelMessageCounts.get(channel)) >>> 0);
    if (!isAsStated) {
      const found = this.isWhole ? spell(messages, this.chunks) : "not all";
      throw new Error(`it says that it has ${spell(messageCount, chunkCount)}, and ${found} could be read`);
    }
    this.hasStatistics = true;
  }
}
