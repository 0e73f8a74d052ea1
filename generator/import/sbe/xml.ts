// An XML file and what it includes, as a tree of elements that know where they were written.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import { MAX_NESTING } from "../../source/limits.js";
import { encodingOf, readFailure } from "../../source/read-text.js";
import { throwFaults } from "../../source/report.js";
import { SourceFile, type Span } from "../../source/source-file.js";
import { quote } from "../../source/wording.js";
import { ImportError } from "../import-error.js";

/** Of a file and all that it includes. */
const MAX_XML_BYTES = 16 * 2 ** 20;
const MOST_INCLUDES = 1000;

function refuseAt(span: Span, message: string): never {
  span.file.addFault(message, span);
  throwFaults([span.file], [span.file.path]);
  throw new ImportError(message);
}

export class Element {
  /** Without its namespace prefix. */
  readonly tag: string;
  readonly children: readonly Element[];
  readonly #node: XmlElement;
  readonly #file: SourceFile;

  constructor(node: XmlElement, file: SourceFile, children: readonly Element[]) {
    this.tag = node.name.replace(/^.*:/, "");
    this.children = children;
    this.#node = node;
    this.#file = file;
  }

  get text(): string {
    return this.#node.text.trim();
  }

  get name(): string {
    return this.required("name");
  }

  get(attribute: string): string | undefined {
    return this.#node.attributes[attribute]?.trim();
  }

  /** This element with the attributes of its type, but for those that it has itself. */
  over(type: Element): Element {
    const node = new XmlElement(this.#node.name, { ...type.#node.attributes, ...this.#node.attributes });
    const { children } = this.text === "" ? type.#node : this.#node;
    return new Element(Object.assign(node, { children, start: this.#node.start, end: this.#node.end }), this.#file, []);
  }

  required(attribute: string): string {
    return this.get(attribute) || this.refuse(`<${this.tag}> needs the attribute ${attribute}`);
  }

  /** An attribute that is a whole number from 0. */
  count(attribute: string): number | undefined {
    const text = this.get(attribute);
    if (text === undefined) return undefined;
    return /^\d{1,10}$/.test(text) ? Number(text) : this.refuse(`${quote(text)} is not a whole number`, attribute);
  }

  /** Throws an error that points at this element, or at one of its attributes. */
  refuse(message: string, attribute?: string): never {
    const { start, end, name } = this.#node;
    const found =
      attribute && new RegExp(`\\s${attribute}\\s*=\\s*("[^"]*"|'[^']*')`).exec(this.#file.text.slice(start, end));
    if (!found) refuseAt(this.#file.span(start, start + name.length + 1), message);
    refuseAt(this.#file.span(start + found.index + 1, start + found.index + found[0].length), message);
  }
}

/** A byte order mark decides, then the first character's width, and then the declaration. */
export function decodeXml(bytes: Buffer): string {
  const marked = encodingOf(bytes);
  const unmarked = bytes[1] === 0 ? "utf-16le" : bytes[0] === 0 ? "utf-16be" : undefined;
  const declared = /^<\?xml[^>]*encoding\s*=\s*["'](iso-8859-\d+|windows-125\d)["']/i.exec(
    bytes.toString("latin1", 0, 200),
  );
  return new TextDecoder(marked === "utf-8" ? (unmarked ?? declared?.[1]) : marked).decode(bytes);
}

function parse(file: SourceFile): XmlElement {
  try {
    return parseXml(file.text, { includeOffsets: true }).root!;
  } catch (error) {
    if (error instanceof RangeError) refuseAt(file.span(0), "the elements nest too deeply");
    if (!(error instanceof XmlError)) throw error;
    const cause = error.message.replace(/ \(line \d+, column \d+\)\n.*/s, "");
    const offset = [...file.text].slice(0, error.pos).join("").length;
    const isEntity = cause.startsWith("Named entity");
    refuseAt(file.span(offset), isEntity ? "entities are not expanded; write the text itself" : `bad XML: ${cause}`);
  }
}

class XmlLoader {
  readonly #open: string[] = [];
  #bytes = 0;
  #includes = 0;

  load(path: string, depth: number): Element {
    const stats = statSync(path);
    if (!stats.isFile()) throw new ImportError("it is not a regular file");
    if ((this.#bytes += stats.size) > MAX_XML_BYTES)
      throw new ImportError("the XML is larger than the limit of 16 MiB");
    const identity = realpathSync(path);
    if (this.#open.includes(identity)) throw new ImportError("it includes itself");
    this.#open.push(identity);
    const file = new SourceFile(path, decodeXml(readFileSync(path)));
    const root = this.#element(parse(file), file, depth);
    this.#open.pop();
    return root;
  }

  #element(node: XmlElement, file: SourceFile, depth: number): Element {
    const bare = new Element(node, file, []);
    if (depth > MAX_NESTING) bare.refuse(`the elements nest deeper than the limit of ${MAX_NESTING}`);
    if (bare.tag === "include") return this.#include(bare, file, depth);
    const children = node.children.filter((child) => child instanceof XmlElement);
    return new Element(
      node,
      file,
      children.map((child) => this.#element(child, file, depth + 1)),
    );
  }

  #include(element: Element, from: SourceFile, depth: number): Element {
    const href = element.required("href");
    if (/^([a-z][\w+.-]*:|\/\/)/i.test(href)) element.refuse("only local files are included; give a path", "href");
    if (element.get("xpointer") !== undefined) element.refuse("only whole files are included", "xpointer");
    if ((element.get("parse") ?? "xml") !== "xml") element.refuse("only XML is included", "parse");
    if (++this.#includes > MOST_INCLUDES) element.refuse(`there are more than the limit of ${MOST_INCLUDES} includes`);
    try {
      const path = decodeURIComponent(href);
      return this.load(isAbsolute(path) ? path : join(dirname(from.path), path), depth + 1);
    } catch (error) {
      if ((error as Error).name === "SchemaError") throw error;
      element.refuse(`cannot include ${quote(href)}: ${readFailure(error)}`, "href");
    }
  }
}

export const readXml = (path: string): Element => new XmlLoader().load(path, 0);
