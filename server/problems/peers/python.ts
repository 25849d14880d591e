/** Reads the literal values in a Python script. The script is never run. */
import { parser } from '@lezer/python';
import { PROBLEM_LIMITS } from '../limits.ts';

type Node = ReturnType<typeof parser.parse>['topNode'];

/** A keyword argument of a call, or an assignment to `target["section"]["key"]`. Unknown values are undefined. */
export interface Binding {
  /** The called name, or the section. */
  owner: string;
  key: string;
  value: unknown;
}

/** As long as a description may be. It also stops a script that doubles a text again and again. */
const LONGEST_TEXT = 100_000;

const ESCAPES: Record<string, string> = { '\n': '', n: '\n', t: '\t', r: '', '\\': '\\', '"': '"', "'": "'" };

/** Calls that leave text much as it is. */
const TRANSPARENT = /^(str|Path|(textwrap\.)?dedent|(inspect\.)?cleandoc)$/;

function childrenOf(node: Node | null): Node[] {
  const children: Node[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling)
    if (!/^([()[\]{},:]|Comment|TypeDef)$/.test(child.name)) children.push(child);
  return children;
}

function stringOf(literal: string, variables: ReadonlyMap<string, unknown>): string {
  const [, prefix = '', , body = ''] = /^(\w*)("""|'''|"|')(.*)\2$/s.exec(literal) ?? [];
  const unescape = (whole: string, code: string): string =>
    code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? whole);
  const text = /r/i.test(prefix) ? body : body.replace(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|.)/gs, unescape);
  if (!/f/i.test(prefix)) return text;
  let room = LONGEST_TEXT;
  return text.replace(/\{\{|\}\}|\{(\w+)\}/g, (whole, name?: string) => {
    if (name === undefined) return whole.slice(1);
    const value = variables.get(name);
    return ['string', 'number'].includes(typeof value) && (room -= String(value).length) > 0 ? String(value) : whole;
  });
}

/** Text with the parts that are only known at run time left out. */
function joined(parts: unknown[]): string | undefined {
  const texts = parts.filter((part) => typeof part === 'string');
  return texts.length > 0 ? texts.join('').slice(0, LONGEST_TEXT) : undefined;
}

export class Script {
  readonly variables = new Map<string, unknown>();
  readonly bindings: Binding[] = [];

  constructor(private readonly source: string) {
    parser.parse(source).iterate({
      enter: ({ name, node }) => {
        if (name === 'AssignStatement') this.#assign(node);
        if (name !== 'CallExpression') return;
        const owner = this.#text(node.firstChild).split('.').at(-1) ?? '';
        for (const [key, value] of this.#keywords(node, 0)) this.bindings.push({ owner, key, value });
      },
    });
  }

  #text(node: Node | null | undefined): string {
    return node ? this.source.slice(node.from, node.to) : '';
  }

  #assign(statement: Node): void {
    const [target, operator, expression] = childrenOf(statement);
    if (!target || !operator) return;
    const value = this.#valueOf(expression, 0);
    const [, owner, key] = /\[["'](\w+)["']\]\[["'](\w+)["']\]$/.exec(this.#text(target)) ?? [];
    if (owner && key) this.bindings.push({ owner, key, value });
    else if (target.name === 'VariableName') this.variables.set(this.#text(target), value);
  }

  #keywords(call: Node, depth: number): [string, unknown][] {
    return childrenOf(call.lastChild).flatMap((node, index, all): [string, unknown][] => {
      if (node.name === 'AssignOp') return [[this.#text(all[index - 1]), this.#valueOf(all[index + 1], depth)]];
      const spread = node.name === '**' ? this.#valueOf(all[index + 1], depth) : undefined;
      return typeof spread === 'object' ? Object.entries(spread ?? {}) : [];
    });
  }

  #called(call: Node, depth: number): unknown {
    const callee = this.#text(call.firstChild);
    if (callee === 'dict') return Object.fromEntries(this.#keywords(call, depth));
    if (TRANSPARENT.test(callee)) return this.#valueOf(childrenOf(call.lastChild)[0], depth);
    return /\.([lr]?strip|format)$/.test(callee) ? this.#valueOf(call.firstChild?.firstChild, depth) : undefined;
  }

  #valueOf(node: Node | null | undefined, depth: number): unknown {
    if (!node || depth > PROBLEM_LIMITS.yamlDepth) return undefined;
    const text = this.#text(node);
    const parts = (): unknown[] => childrenOf(node).map((child) => this.#valueOf(child, depth + 1));
    switch (node.name) {
      case 'String':
      case 'FormatString':
        return stringOf(text, this.variables);
      case 'ContinuedString':
        return joined(parts());
      case 'Number':
      case 'UnaryExpression':
        return /^-?[\d._e+-]+$/i.test(text) ? Number(text.replaceAll('_', '')) : undefined;
      case 'Boolean':
        return text === 'True';
      case 'None':
        return null;
      case 'VariableName':
        return this.variables.get(text);
      case 'ParenthesizedExpression':
        return parts()[0];
      case 'ArrayExpression':
      case 'TupleExpression':
        return parts();
      case 'DictionaryExpression':
        return Object.fromEntries(
          parts().flatMap((key, index, all) =>
            index % 2 === 0 && typeof key === 'string' ? [[key, all[index + 1]]] : [],
          ),
        );
      case 'BinaryExpression': {
        const [left, , right] = parts();
        const operator = this.#text(childrenOf(node)[1]);
        // A slash joins paths, and the left side is mostly the script's own folder.
        if (operator === '/') return typeof right === 'string' ? joined([left, '/', right]) : undefined;
        return operator === '+' ? joined([left, right]) : undefined;
      }
      case 'CallExpression':
        return this.#called(node, depth + 1);
      default:
        return undefined;
    }
  }
}
