import { isAlias, isMap, isScalar, isSeq, type Alias, type ParsedNode, type YAMLMap } from "yaml";
import { MAX_ALIASED_NODES, MAX_KEY_LENGTH } from "./limits.js";
import { List, Mapping, Scalar, type Entry, type Node } from "./nodes.js";
import { complain, refuse } from "./refusal.js";
import type { SourceFile, Span } from "./source-file.js";
import { didYouMean } from "./suggest.js";
import { quote } from "./wording.js";

/** Long text weighs as many nodes, or aliases to one huge `doc` could fill the memory. */
const CHARACTERS_IN_A_NODE = 64;
/** The parser gives no position for a tag, so it is looked for this far before its value. */
const TAG_SEARCH_DISTANCE = 200;

function faultyNode(at: Span, message: string): Node {
  complain(at, message);
  const node = new Scalar(at, "");
  node.faulty = true;
  return node;
}

class TreeBuilder {
  readonly #file: SourceFile;
  /** An anchor has no node while its own content is being built. */
  readonly #anchors = new Map<string, { node?: Node; weight: number }>();
  /** Nodes so far as if every alias were written out, and how many of them came from aliases. */
  #weight = 0;
  #aliased = 0;

  constructor(file: SourceFile) {
    this.#file = file;
  }

  build(source: ParsedNode, key?: Scalar): Node {
    const span = this.#file.span(source.range[0], source.range[1]);
    if (isAlias(source)) return this.#follow(source, span);
    const anchor: { node?: Node; weight: number } = { weight: 0 };
    if (source.anchor !== undefined) this.#anchors.set(source.anchor, anchor);
    const weightBefore = this.#weight++;
    anchor.node = this.#content(source, span, key);
    anchor.weight = this.#weight - weightBefore;
    if (source.tag !== undefined) {
      const tag = source.tag.replace("tag:yaml.org,2002:", "!!");
      const from = Math.max(0, span.start - tag.length - TAG_SEARCH_DISTANCE);
      const start = this.#file.text.slice(from, span.start).lastIndexOf(tag);
      const at = start < 0 ? span : this.#file.span(from + start, from + start + tag.length);
      anchor.node = faultyNode(at, `YAML tags are not allowed; remove ${quote(tag)}`);
    }
    return anchor.node;
  }

  #content(source: Exclude<ParsedNode, Alias>, span: Span, key: Scalar | undefined): Node {
    if (isMap(source)) return this.#mapping(source, new Mapping(key ?? span));
    if (isSeq(source)) {
      const list = new List(key ?? span);
      for (const item of source.items) list.items.push(this.build(item));
      return list;
    }
    this.#weight += Math.floor(source.source.length / CHARACTERS_IN_A_NODE);
    return span.start === span.end ? new Scalar(key ?? span, "", true) : new Scalar(span, source.source);
  }

  #follow({ source: name }: Alias, span: Span): Node {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const fix = didYouMean(
        { text: name, file: this.#file },
        this.#anchors.keys(),
        "an anchor must come before its aliases",
      );
      return faultyNode(span, `unknown anchor ${quote(name)}${fix}`);
    }
    if (!anchor.node) return faultyNode(span, `the anchor ${quote(name)} contains an alias to itself`);
    this.#weight += anchor.weight;
    this.#aliased += anchor.weight;
    if (this.#aliased > MAX_ALIASED_NODES) refuse(span, "aliases expand to more than the limit of a million nodes");
    return anchor.node;
  }

  #mapping(source: YAMLMap.Parsed, mapping: Mapping): Mapping {
    const ownKeys = new Map<string, Scalar>();
    let previous: Node | undefined;
    for (const pair of source.items) {
      const key = this.build(pair.key);
      if (!(key instanceof Scalar) || key.faulty) {
        if (!key.faulty) complain(key, "a key must be plain text");
        mapping.incomplete = true;
        continue;
      }
      if (key.text.length > MAX_KEY_LENGTH)
        refuse(key, `this key is longer than the limit of ${MAX_KEY_LENGTH} characters`);
      if (source.flow && !pair.value && previous instanceof Scalar && /^at *=/i.test(key.text)) {
        complain(key, `inside { }, YAML ends a value at a comma: write ${quote(`${previous.text},${key.text}`)}`);
        previous.faulty = true;
        continue;
      }
      const value = (previous = pair.value ? this.build(pair.value, key) : new Scalar(key, "", true));
      const first = ownKeys.get(key.text);
      if (first) {
        complain(key, `duplicate key ${quote(key.text)}; the first is on line ${key.file.lineAt(first.start).line}`);
        continue;
      }
      ownKeys.set(key.text, key);
      if (key.text === "<<" && isScalar(pair.key) && pair.key.type === "PLAIN") merge(mapping, { key, value });
      else mapping.entries.set(key.text, { key, value });
    }
    return mapping;
  }
}

/** Earlier entries win over merged ones. A later one replaces a merged entry and takes its place in the order. */
function merge(mapping: Mapping, { key, value }: Entry): void {
  for (const source of value instanceof List ? value.items : [value]) {
    if (source instanceof Mapping) {
      for (const [name, entry] of source.entries) if (!mapping.entries.has(name)) mapping.entries.set(name, entry);
      mapping.incomplete ||= source.incomplete;
    } else {
      if (!source.faulty) complain(key, '"<<" merges a mapping or a list of mappings');
      mapping.faulty = true;
    }
  }
}

/** Resolves aliases and merges, and reports duplicate keys and tags. */
export const buildTree = (file: SourceFile, root: ParsedNode): Node => new TreeBuilder(file).build(root);
