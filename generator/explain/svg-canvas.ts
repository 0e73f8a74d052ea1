import { printable } from "../common/printable.js";

export interface TextStyle {
  readonly size?: number;
  readonly anchor?: "start" | "middle" | "end";
  readonly bold?: boolean;
  readonly faint?: boolean;
  /** Longer text is cut short. */
  readonly width?: number;
}

/** A monospace character's width, as a share of the font size. */
export const characterWidth = 0.61;

const escape = (text: string): string =>
  printable(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** An SVG picture that grows downwards. It has its own background, so it reads on dark pages too. */
export class Canvas {
  /** Where the next thing goes. */
  y = 16;
  readonly width: number;
  private readonly elements: string[] = [];

  constructor(width: number) {
    this.width = width;
  }

  text(x: number, y: number, text: string, { size = 13, anchor, bold, faint, width }: TextStyle = {}): void {
    const room = Math.floor((width ?? this.width - x - 8) / (size * characterWidth));
    const characters = [...printable(text)];
    const shown = characters.length > room ? `${characters.slice(0, room - 1).join("")}…` : text;
    const style = [
      anchor ? ` text-anchor="${anchor}"` : "",
      bold ? ' font-weight="bold"' : "",
      faint ? ' fill="#57606a"' : "",
    ];
    this.elements.push(`<text x="${x}" y="${y}" font-size="${size}"${style.join("")}>${escape(shown)}</text>`);
  }

  box(x: number, y: number, width: number, height: number, fill: string, tooltip: string, dashed = false): void {
    const outline = `stroke="#57606a"${dashed ? ' stroke-dasharray="5 3"' : ""}`;
    const place = `x="${x}" y="${y}" width="${width}" height="${height}"`;
    this.elements.push(`<rect ${place} fill="${fill}" ${outline}><title>${escape(tooltip)}</title></rect>`);
  }

  toLines(): string[] {
    const size = `width="${this.width}" height="${this.y}"`;
    return [
      `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${this.width} ${this.y}" ` +
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" fill="#1f2328">',
      '<defs><pattern id="hole" width="8" height="8" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">' +
        '<rect width="2" height="8" fill="#d8dee4"/></pattern></defs>',
      `<rect ${size} fill="#fff"/>`,
      ...this.elements,
      "</svg>",
    ];
  }
}
