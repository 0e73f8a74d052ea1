// Completes the newest file of a journal, if its recorder could not.
import { closeSync, copyFileSync, openSync } from "node:fs";
import { attempt } from "../../generator/common/failure.js";
import type { Journal } from "../../runtime/journal/journal.js";
import { McapReader } from "../../runtime/journal/mcap-reader.js";
import { Playhead } from "../../runtime/journal/playhead.js";
import { isDamage } from "../../runtime/journal/recording.js";
import { FileWindow } from "../../runtime/journal/window.js";
import { McapWriter } from "../recording/mcap-writer.js";

const SET_ASIDE = ".damaged";

/** Gives a warning if more was wrong than a kill or a full disk explains. Nothing that was in the file is then destroyed. */
export function repair(journal: Journal, file: number): string | undefined {
  const path = journal.pathOf(file);
  if (endsWell(path)) return undefined;
  const reader = new McapReader(FileWindow.open(path)!, true);
  const fd = attempt(`write ${path}`, () => openSync(path, "a"));
  const writer = new McapWriter(fd, true);
  try {
    const damage = damageIn(reader, () => writer.adopt(reader));
    attempt(`complete ${path}`, () => {
      if (damage) copyFileSync(path, path + SET_ASIDE);
      writer.endAdopted();
    });
    return damage && `${damage}; it is cut off there, and the whole is kept as ${path}${SET_ASIDE}`;
  } finally {
    writer.close();
    closeSync(fd);
    reader.window.close();
  }
}

/** Whether it is complete, and its last chunk can be read. */
function endsWell(path: string): boolean {
  const playhead = Playhead.atEnd(path);
  try {
    playhead.advance();
    return playhead.files.recording!.mcap.isComplete;
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  } finally {
    playhead.close();
  }
}

function damageIn(reader: McapReader, take: () => void): string | undefined {
  try {
    while (reader.next()) take();
    return reader.seemsComplete() ? reader.damage("a part of it states a wrong length").message : undefined;
  } catch (error) {
    if (isDamage(error)) return error.message;
    throw error;
  }
}
