import { parse } from 'csv-parse/sync';
import type { Row } from './evaluator.ts';

export function readTable(text: string, _path: string): Row[] {
  return parse<Row>(text, { columns: true, cast: true, trim: true, skip_empty_lines: true });
}
