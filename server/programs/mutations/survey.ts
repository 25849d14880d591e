import { LRUCache } from 'lru-cache';
import { editableSpans, type Span } from '../blocks.ts';
import type { Program } from '../program.ts';
import { isScript } from '../syntax.ts';
import { demandsOf } from './demands.ts';
import { COMPARISON, numbersOf } from './numbers.ts';
import { Scopes, type Variable } from './scope.ts';
import { above, isFunction, operatorOf, type Place, placesOf } from './tree.ts';

/** What is known about one JavaScript or TypeScript file. */
export interface Survey {
  path: string;
  text: string;
  scopes: Scopes;
  numbers: Set<Place | Variable>;
  demands: Map<Place, number>;
  /** The places that may change. */
  sites: Site[];
}

export interface Site {
  file: Survey;
  place: Place;
  /** A `number` is one that any other number could stand in for; a `test` is true or false. */
  kind: 'number' | 'test' | 'statement' | 'other';
}

/** A good parent is chosen again and again. */
const surveys = new LRUCache<string, Survey>({ max: 64, maxSize: 1_000_000, sizeCalculation: (_, key) => key.length });

/** Whether the place is read, and another expression could be written there without changing how its line parses. */
export function isValue({ node, parent, key, start }: Place): boolean {
  if (!parent || ['id', 'params', 'key', 'callee', 'object', 'label', 'local', 'exported'].includes(key)) return false;
  const { type } = parent.node;
  if (type === 'AssignmentPattern') return key === 'right';
  if (/Pattern$|^Update|^Rest|^TS/.test(type) || parent.parent?.node.type === 'ObjectPattern') return false;
  if (key === 'left' && (type === 'AssignmentExpression' || type.startsWith('For'))) return false;
  if (type === 'Property' ? parent.node.shorthand : type === 'MemberExpression' && !parent.node.computed) return false;
  let first = parent;
  while (first.node.start === start && first.node.type !== 'ExpressionStatement' && first.parent) first = first.parent;
  return !(first.node.type === 'ExpressionStatement' && first.start === start) && !node.type.endsWith('Statement');
}

function isTest(place: Place): boolean {
  const operator = operatorOf(place);
  return COMPARISON.test(operator) || (['&&', '||', '!'].includes(operator) && place.children.every(isTest));
}

function kindOf(place: Place, file: Survey): Site['kind'] {
  const inList = ['Program', 'BlockStatement'].includes(place.parent?.node.type ?? '');
  if (inList) return 'statement';
  if (file.demands.has(place) || !isValue(place)) return 'other';
  return file.numbers.has(place) ? 'number' : isTest(place) ? 'test' : 'other';
}

function survey(path: string, text: string, spans: Span[]): Survey {
  const places = placesOf(path, text);
  const scopes = new Scopes(places);
  const [numbers, demands] = [numbersOf(places, scopes), demandsOf(places, scopes)];
  const file: Survey = { path, text, scopes, numbers, demands, sites: [] };
  // BigInts share their operators with numbers, and throw when the two meet.
  const usesBigInt = ({ start, end }: Span): boolean => /\b\d+n\b|\bbigint\b/i.test(text.slice(start, end));
  const withBigInts = new Set(places.filter((place) => isFunction(place) && usesBigInt(place)));
  file.sites = places
    .filter(({ start, end }) => spans.some((span) => span.start <= start && end <= span.end))
    .filter(({ start, end }) => !text.slice(start, end).includes('EVOLVE-BLOCK-'))
    .map((place) => {
      const kind = kindOf(place, file);
      const mixed = kind === 'number' && withBigInts.has(above(place, isFunction) ?? place);
      return { file, place, kind: mixed ? 'other' : kind };
    });
  return file;
}

export function sitesIn(path: string, text: string, spans: Span[]): Site[] {
  if (spans.length === 0 || !isScript(path)) return [];
  const key = JSON.stringify([path, spans]) + text;
  const file = surveys.get(key) ?? survey(path, text, spans);
  surveys.set(key, file);
  return file.sites;
}

/** The places that may change, in all the JavaScript and TypeScript files of a program. */
export function sitesOf(program: Program, enforceBlocks?: boolean): Site[] {
  const editable = Object.entries(editableSpans(program, enforceBlocks));
  return editable.flatMap(([path, spans]) => sitesIn(path, program.files[path] ?? '', spans));
}
