import type { TypedMcapRecord, TypedMcapRecords } from "@mcap/core";
import { count } from "../../generator/common/wording.js";
import { FILLER, LIBRARY } from "./mcap-writer.js";

/**
 * Holds a reader to the file's own counts. MCAP has readers pass over records that they do not know, and no checksum
 * covers an opcode or a length, so damage to those would otherwise drop whole chunks without a sign.
 */
export class Tally {
  private readonly messages = new Map<number, number>();
  private chunks = 0;
  /** Other tools may cut a recording down, number its messages anew, or add records of their own. */
  private isOurs = false;
  private hasStatistics = false;

  /** Throws if the record shows that something is missing. */
  add(record: TypedMcapRecord): void {
    switch (record.type) {
      case "Header":
        this.isOurs = LIBRARY.test(record.library);
        return;
      case "Chunk":
        this.chunks++;
        return;
      case "Message":
        return this.addMessage(record);
      case "Statistics":
        return this.compare(record);
      case "Unknown":
        if (!this.isOurs || record.opcode === FILLER) return;
        throw new Error(`a part of it has the unknown opcode 0x${record.opcode.toString(16)}`);
      case "Footer":
        if (this.isOurs && !this.hasStatistics) throw new Error("its statistics are missing");
        return;
      default:
        return;
    }
  }

  private addMessage({ channelId, sequence }: TypedMcapRecords["Message"]): void {
    const before = this.messages.get(channelId) ?? 0;
    if (this.isOurs && sequence !== before % 2 ** 32) {
      throw new Error(`expected message ${before} of channel ${channelId}, found message ${sequence}`);
    }
    this.messages.set(channelId, before + 1);
  }

  private compare({ messageCount, chunkCount }: TypedMcapRecords["Statistics"]): void {
    const messages = [...this.messages.values()].reduce((sum, each) => sum + each, 0);
    this.hasStatistics = true;
    if (BigInt(messages) === messageCount && this.chunks === chunkCount) return;
    const spell = (ofMessages: number | bigint, ofChunks: number): string =>
      `${count(ofMessages, "message")} in ${count(ofChunks, "chunk")}`;
    throw new Error(
      `it says that it has ${spell(messageCount, chunkCount)}, and ${spell(messages, this.chunks)} could be read`,
    );
  }
}
