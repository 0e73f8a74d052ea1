import { count } from "../common/wording.js";
import { notesOn, partsOf } from "./areas.js";
import type { Area, Field, Hole } from "./explanation.js";
import type { Outline } from "./outline.js";
import { Canvas, characterWidth } from "./svg-canvas.js";

const rowBytes = 8;
const byteWidth = 96;
const rowHeight = 40;
const margin = 20;
/** Where the bytes start, to the right of the offsets. */
const left = 100;
const colours = ["#dbeafe", "#dcfce7", "#fef3c7", "#fce7f3", "#ede9fe", "#cffafe"];

/** The part of a field or hole that lies in one row of the picture. */
interface Piece {
  /** The row's first byte, or null if that depends on the data. */
  readonly row: number | null;
  readonly column: number;
  readonly columns: number;
}

export function toSvg(outlines: readonly Outline[]): string[] {
  const canvas = new Canvas(left + rowBytes * byteWidth + margin);
  for (const { title, summary, doc, facts, areas } of outlines) {
    canvas.text(margin, (canvas.y += 20), title, { size: 16, bold: true });
    for (const line of [summary, doc?.trim().split(/\r?\n/)[0]]) {
      if (line) canvas.text(margin, (canvas.y += 19), line, { faint: true });
    }
    const longest = facts.reduce((widest, [label]) => Math.max(widest, label.length), 0);
    const labelWidth = Math.ceil((Math.min(longest, 40) + 2) * 13 * characterWidth);
    for (const [label, value] of facts) {
      canvas.text(left, (canvas.y += 19), label, { faint: true, width: labelWidth });
      canvas.text(left + labelWidth, canvas.y, value);
    }
    for (const { caption, area } of areas) {
      if (caption) canvas.text(margin, (canvas.y += 28), caption, { bold: true });
      drawArea(canvas, area);
    }
    canvas.y += 24;
  }
  return canvas.toLines();
}

function drawArea(canvas: Canvas, area: Area): void {
  canvas.y += 22;
  for (let column = 0; column < rowBytes; column++) {
    canvas.text(left + column * byteWidth + 3, canvas.y, `+${column}`, { size: 11, faint: true });
  }
  canvas.y += 5 - rowHeight;

  let last: Piece | undefined;
  for (const [index, part] of partsOf(area)
    .filter(({ size }) => size !== 0)
    .entries()) {
    const pieces = piecesOf(part);
    const widest = pieces.reduce((best, piece) => (piece.columns > best.columns ? piece : best));
    for (const piece of pieces) {
      // The fields of a C union overlap, so each starts a row of its own.
      if (piece.row === null || piece.row !== last?.row || piece.column < last.column + last.columns) {
        canvas.y += rowHeight;
        canvas.text(left - 8, canvas.y + 24, String(piece.row ?? "…"), { anchor: "end", faint: true, width: left });
      }
      drawPiece(canvas, part, piece, colours[index % colours.length]!, piece === widest);
      last = piece;
    }
  }
  canvas.y += rowHeight;

  for (const field of area.fields) {
    // A name too long for its box is given here in full.
    const cutShort = field.name.length * 11 * characterWidth > Math.min(field.size ?? 8, 8) * byteWidth - 6;
    const notes = notesOn(field);
    if (cutShort && notes.length === 0) notes.push(field.offset === null ? field.type : `at ${field.offset}`);
    for (const line of inLines(notes, field.name.length)) {
      canvas.text(left, (canvas.y += 17), `${field.name}: ${line}`, { size: 11, faint: true });
    }
  }
}

/** As many notes to a line as fit after so many characters. */
function inLines(notes: readonly string[], taken: number): string[] {
  const room = (rowBytes * byteWidth) / (11 * characterWidth) - taken - 4;
  const lines: string[] = [];
  for (const note of notes) {
    const isRoom = lines.length > 0 && lines.at(-1)!.length + note.length < room;
    lines.push(isRoom ? `${lines.pop()}, ${note}` : note);
  }
  return lines;
}

/** At most three: the end of a row, one row that stands for all the whole ones, and the start of a row. */
function piecesOf({ offset, size }: Field | Hole): Piece[] {
  if (offset === null) return [{ row: null, column: 0, columns: Math.min(size ?? rowBytes, rowBytes) }];
  const column = offset % rowBytes;
  const row = offset - column;
  if (size === null) return [{ row, column, columns: rowBytes - column }];
  if (column + size <= rowBytes) return [{ row, column, columns: size }];

  const head = (rowBytes - column) % rowBytes;
  const tail = (offset + size) % rowBytes;
  return [
    { row, column, columns: head },
    { row: offset + head, column: 0, columns: Math.min(rowBytes, size - head - tail) },
    { row: offset + size - tail, column: 0, columns: tail },
  ].filter(({ columns }) => columns > 0);
}

function drawPiece(canvas: Canvas, part: Field | Hole, piece: Piece, colour: string, labelled: boolean): void {
  const isField = "name" in part;
  const name = isField ? part.name : "hole";
  const size = part.size === null ? "variable" : count(part.size, "byte");
  const detail = !isField ? size : part.size !== null && part.size <= rowBytes ? part.type : `${part.type}, ${size}`;
  const x = left + piece.column * byteWidth;
  const width = piece.columns * byteWidth;
  const tooltip = `${name}: ${detail}${part.offset === null ? "" : `, at ${part.offset}`}`;
  const isDashed = part.size === null || "optional" in part;
  canvas.box(x, canvas.y, width, rowHeight, isField ? colour : "url(#hole)", tooltip, isDashed);

  const centre = x + width / 2;
  const style = { anchor: "middle", width: width - 6 } as const;
  const nameSize = name.length * 13 * characterWidth > style.width ? 11 : 13;
  canvas.text(centre, canvas.y + 17, name, { ...style, size: nameSize, faint: !isField || !labelled });
  canvas.text(centre, canvas.y + 32, labelled ? detail : "…", { ...style, size: 11, faint: true });
}
