// Breaks generated lines where rustfmt's default style would, so that `cargo fmt --check` passes with no rustfmt here.
// Emitters write one statement to a line, and keep to calls and struct literals, for which these are its rules.
// A macro is called with braces, which rustfmt leaves alone: a broken call would gain a comma that it does not take.
import { type Code, lines, paragraphs } from "../shared/code.js";

const MAX_WIDTH = 100;
/** Of what lies between the brackets, for them to stay on one line. */
const LIST_WIDTH = { "(": 60, "[": 60, "{": 18 };
const STEP = "    ";

/** A bracketed list, and the text around it. */
interface List {
  readonly before: string;
  readonly bracket: keyof typeof LIST_WIDTH;
  readonly items: readonly string[];
  readonly after: string;
}

/** The text with each literal's content and each generic list blanked out, so that its punctuation is structure. */
function skeletonOf(text: string): string {
  const blank = (match: string): string => "_".repeat(match.length);
  let skeleton = text.replace(/"(?:[^"\\]|\\.)*"|b'.'/g, blank);
  for (let earlier = ""; earlier !== skeleton;) {
    earlier = skeleton;
    skeleton = skeleton.replace(/(?<=[\w:])<[^<>]*>/g, blank);
  }
  return skeleton;
}

/** The outermost lists, from left to right. */
function listsOf(text: string): List[] {
  const lists: List[] = [];
  let [depth, cuts] = [0, [0]];
  for (const { 0: mark, index } of skeletonOf(text).matchAll(/[()[\]{},]/g)) {
    if ("([{".includes(mark)) {
      if (depth++ === 0) cuts = [index];
    } else if (mark === ",") {
      if (depth === 1) cuts.push(index);
    } else if (--depth === 0) {
      const items = cuts.map((cut, item) => text.slice(cut + 1, cuts[item + 1] ?? index).trim()).filter(Boolean);
      const before = text.slice(0, cuts[0]! + 1);
      // The type of an array is not a list.
      if (items.some((item) => /; \d+$/.test(item))) continue;
      lists.push({ before, bracket: before.at(-1) as List["bracket"], items, after: text.slice(index) });
    }
  }
  return lists;
}

const endsInList = (text: string): boolean => /[)}]\??$/.test(text) && !/^[&\w.]*\.\w+\(/.test(text);

/** A lone argument may take the whole line, unless it is itself a call. */
function isNarrow({ bracket, items }: List): boolean {
  const isLone = bracket === "(" && items.length === 1 && !/^&?[\w:]+\(.*\)\??$/.test(skeletonOf(items[0]!));
  return (isLone || items.join(", ").length <= LIST_WIDTH[bracket]) && items.every(mayBeOneLine);
}

const mayBeOneLine = (text: string): boolean => listsOf(text).every(isNarrow);

const vertical = ({ before, items, after }: List, margin: number): string[] => [
  before,
  ...items.flatMap((item) => layOut(`${item},`, margin + STEP.length)).map((line) => STEP + line),
  after,
];

const isMethodCall = (text: string): boolean => /^[\w.]+\.\w+[:(]/.test(text);

/** rustfmt counts the question mark after a method call three times. */
const fitsAlone = (text: string, column: number): boolean =>
  column + text.length + (isMethodCall(text) && /\?[;,]?$/.test(text) ? 2 : 0) <= MAX_WIDTH && mayBeOneLine(text);

/** The lines of an expression that starts at `column`, in a statement that starts at `margin`. */
function layOut(text: string, margin: number, column = margin): string[] {
  const list = listsOf(text).findLast(({ items }) => items.length > 0);
  if (!list || fitsAlone(text, column)) return [text];
  const [only, ...others] = list.items;
  if (list.bracket === "(" && others.length === 0 && endsInList(only!)) {
    // The lone argument's brackets open on this line, and close with the call's.
    const inner = listsOf(only!).findLast(({ items }) => items.length > 0);
    if (inner && column + list.before.length + inner.before.length <= MAX_WIDTH) {
      return vertical({ ...inner, before: list.before + inner.before, after: inner.after + list.after }, margin);
    }
  }
  return vertical(list, margin);
}

function layOutAssignment(target: string, value: string, margin: number): string[] {
  const column = margin + target.length + 1;
  if (!fitsAlone(value, column) && fitsAlone(value, margin + STEP.length)) return [target, STEP + value];
  const [first, ...rest] = layOut(value, margin, column);
  return [`${target} ${first}`, ...rest];
}

function layOutArm(pattern: string, body: string, margin: number): string[] {
  const patterns = layOutPattern(pattern, margin);
  const last = `${patterns.pop()} =>`;
  const column = margin + last.length + 1;
  const value = body.slice(0, -1);
  if (!fitsAlone(body, column) && fitsAlone(value, margin + STEP.length)) {
    return [...patterns, `${last} {`, STEP + value, "}"];
  }
  const [first, ...rest] = layOut(body, margin, column);
  return [...patterns, `${last} ${first}`, ...rest];
}

/** Short alternatives fill their lines, and others take one each. */
function layOutPattern(pattern: string, margin: number): string[] {
  const width = MAX_WIDTH - margin - " => {".length;
  const alternatives = pattern.split(/ \| (?!')/);
  if (pattern.length <= width) return [pattern];
  const areShort = alternatives.every((alternative) => alternative.length <= 20 && !/\.\.|::/.test(alternative));
  const filled = [alternatives.shift()!];
  for (const alternative of alternatives) {
    const longer = `${filled.at(-1)} | ${alternative}`;
    if (areShort && longer.length <= width) filled[filled.length - 1] = longer;
    else filled.push(`| ${alternative}`);
  }
  return filled;
}

function layOutStatement(text: string, margin: number): string[] {
  const skeleton = skeletonOf(text);
  if (/^(pub )?(const )?fn .*\{$/.test(text)) {
    return margin + text.length <= MAX_WIDTH ? [text] : vertical(listsOf(text)[0]!, 0);
  }
  // Comments, attributes, a block's edges and the pieces of a long string stay as they are.
  if (!/^[\w&*"].*[;,)}]$/.test(text) || skeleton.includes('"') || /^(pub )?use |^[\w:]+! \{/.test(text)) return [text];
  const member = /^(pub \w+:) (.*)/.exec(text);
  if (member) return margin + text.length <= MAX_WIDTH ? [text] : [member[1]!, STEP + member[2]];
  const operator = / (=>|\+?=) /.exec(skeleton);
  if (!operator) return layOut(text, margin);
  const [left, right] = [text.slice(0, operator.index), text.slice(operator.index + operator[0].length)];
  return operator[1] === "=>"
    ? layOutArm(left, right, margin)
    : layOutAssignment(`${left} ${operator[1]}`, right, margin);
}

function layOutLine(line: string): string[] {
  const text = line.trimStart();
  const margin = line.length - text.length;
  return layOutStatement(text, margin).map((each) => " ".repeat(margin) + each);
}

/** Names so long that rustfmt would break a chain, a type or a block's opening, by rules that are not reproduced here. */
const BEYOND_THE_RULES = [/^(?! *\/\/)(?!.*(\\|",)$).{101}/m, /input\w*\.\w+(::<.*>)?\(\n(.*,\n){1,2} *\)/, /\w{40}/];

/** Of whole items, each of which starts in the first column after a blank line. */
export const formatted = (code: Code): Code =>
  paragraphs(
    lines(code)
      .split(/\n\n(?=\S)/)
      .map((item) => {
        const text = item.split("\n").flatMap(layOutLine).join("\n");
        const isSkipped = BEYOND_THE_RULES.some((pattern) => pattern.test(text)) && !/^[\w:]+! \{/.test(item);
        return [isSkipped && "#[rustfmt::skip]", text];
      }),
  );
