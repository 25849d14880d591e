/** Reads a CSV file as people and spreadsheets save it. Where a reading would be a guess, it stops and says why. */
import { parse } from 'csv-parse/sync';
import type { Row } from './evaluator.ts';
import { sum } from './statistics.ts';
import { clip } from './text.ts';

interface Line {
  number: number;
  cells: string[];
}

type Mark = '.' | ',';

const MARKS: Mark[] = ['.', ','];
const OTHER: Record<Mark, Mark> = { '.': ',', ',': '.' };

/** A comma inside a cell is far more common than the others, so it is tried after them. */
const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_LINES = 100;
const SAMPLE_CHARACTERS = 2 ** 16;
const LENIENT = { record_delimiter: '\n', relax_column_count: true, relax_quotes: true, ltrim: true };

/** How far an isolate may pass its memory limit before it is stopped. */
const SLACK_MB = 64;

const MISSING = /^(n\/?a|#n\/a|nan|null|-)?$/i;

const DIGITS = /^\d*$/;
const TOTAL = /^((grand )?totals?|sum|average|mean):?$/i;
const FORMULA_ERROR = /^#[A-Z/0]+[!?]$/;

const CURRENCY = /(?<=^[-+\u2212(]?)\p{Sc}\s?|\s?\p{Sc}$/u;

const NUMBER: Record<Mark, RegExp> = {
  '.': /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[,\s'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ',': /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,\d+)?|,\d+)(?:e[+-]?\d+)?$/i,
};

/** Most numbers are written as JavaScript writes them, and need no rewriting. */
const PLAIN = /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/;
const UNUSUAL_SIGNS = /[\uFF0B-\uFF19]|^[\u2212(]|-$/;

function withUsualSigns(cell: string): string {
  const narrow = cell.replace(/[\uFF0B-\uFF19]/g, (fullWidth) => fullWidth.normalize('NFKC'));
  // A true minus sign, and the two ways in which accountants write one.
  return narrow.replace(/^\u2212(.+)|^\((.+)\)$|^(.+)-$/, '-$1$2$3');
}

function rewritten(cell: string, mark: Mark): string | undefined {
  const text = UNUSUAL_SIGNS.test(cell) ? withUsualSigns(cell) : cell;
  if (!NUMBER[mark].test(text)) return undefined;
  return text.replace(mark === '.' ? /[,\s'’]/g : /[.\s'’]/g, '').replace(',', '.');
}

/** The value of a cell where `mark` is the decimal mark. */
function numberOf(cell: string, mark: Mark): number | undefined {
  const value = Number(mark === '.' && PLAIN.test(cell) ? cell : rewritten(cell, mark));
  return Number.isFinite(value) ? value : undefined;
}

function isNumber(cell = ''): boolean {
  return (numberOf(cell, '.') ?? numberOf(cell, ',')) !== undefined;
}

/** A line of dashes, or the header again, as where files were joined. */
function isDecoration({ cells }: Line, header: Line): boolean {
  return (
    cells.every((cell) => /^(-*|:?-{3,}:?)$/.test(cell)) || header.cells.every((name, column) => cells[column] === name)
  );
}

function holdsUnits({ cells }: Line): boolean {
  return cells.every((cell) => /^(-?|\[\D*\]|\(\D*\))$/.test(cell));
}

function fault(path: string, line: Line, message: string): Error {
  return new Error(`${path}:${line.number}: ${message}`);
}

function filled({ cells }: Line): number {
  return cells.filter((cell) => cell !== '').length;
}

/** The cells of each record. Most large tables have no quotes, and to split those is several times as fast. */
function recordsOf(text: string, delimiter: string): string[][] {
  if (text.includes('"')) return parse(text, { ...LENIENT, delimiter });
  return text.split('\n').map((line) => line.split(delimiter));
}

/** The records that hold anything. The parser could number them, but would then take three times as long. */
function linesOf(records: string[][]): Line[] {
  // Padding after a closing quote keeps the parser from taking the quotes off.
  const tidy = (cell: string): string => (cell[0] === '"' ? cell.replace(/^"(.*)"\s+$/s, '$1') : cell).trim();
  let number = 0;
  const lines = records.map((record) => {
    number++;
    for (const cell of record) if (cell.includes('\n')) number += cell.split('\n').length - 1;
    return { number, cells: record.map(tidy) };
  });
  return lines.filter(({ cells }) => cells.some(Boolean));
}

/** How many of the first lines a delimiter splits into the same number of cells. */
function fitOf(text: string, delimiter: string): number {
  try {
    const lines = linesOf(parse(text, { ...LENIENT, delimiter, skip_empty_lines: true, to: SAMPLE_LINES }));
    const widths = lines.map(({ cells }) => cells.length).filter((width) => width > 1);
    if (widths.length < Math.min(2, lines.length)) return 0;
    return Math.max(0, ...widths.map((width) => widths.filter((other) => other === width).length));
  } catch {
    return 0;
  }
}

function delimiterOf(text: string): string {
  const [first = '', ...rest] = text.trim().split('\n', SAMPLE_LINES);
  // One column with decimal commas looks like two columns without a header.
  if (!/[\t;,|]/.test(first) && rest.every((line) => line.trim() === '' || isNumber(line.trim()))) return ';';
  const fits = DELIMITERS.map((delimiter) => fitOf(text, delimiter));
  const best = Math.max(...fits);
  return best > 0 ? (DELIMITERS[fits.indexOf(best)] ?? ',') : ',';
}

function cellsOf(lines: Line[], column: number): string[] {
  return lines.map(({ cells }) => cells[column] ?? '');
}

/** Whether most of the cells that hold a value hold a number. */
function holdsNumbers(cells: string[]): boolean {
  let lead = 0;
  for (const [index, cell] of cells.entries()) {
    if (isNumber(cell)) lead++;
    else if (!MISSING.test(cell) && !FORMULA_ERROR.test(cell)) lead--;
    if (Math.abs(lead) >= cells.length - index) break;
  }
  return lead > 0;
}

/** The first line that is no title, comment or note. */
function headerOf(lines: Line[], path: string): Line | undefined {
  const sample = lines.slice(0, SAMPLE_LINES);
  const width = Math.max(...sample.map(filled));
  const isWide = (line: Line): boolean => filled(line) * 2 > width || (!line.cells[0] && filled(line) === width - 1);
  const wide = sample.filter(isWide);
  const tail = wide.slice(Math.floor(wide.length / 2));
  const numeric = [...(tail.at(-1)?.cells.keys() ?? [])].filter((column) => holdsNumbers(cellsOf(tail, column)));
  const namesColumns = ({ cells }: Line): boolean =>
    numeric.every((column) => !isNumber(cells[column])) && numeric.some((column) => !MISSING.test(cells[column] ?? ''));

  for (const [index, line] of wide.entries()) {
    if (line.cells.every((cell) => cell === '' || isNumber(cell))) {
      const fix = 'Add a header line that names every column. With decimal commas, put semicolons between cells.';
      throw fault(path, line, `"${line.cells.find(Boolean)}" is a number, not a column's name. ${fix}`);
    }
    const next = wide[index + 1];
    if (!next || !namesColumns(next) || isDecoration(next, line) || holdsUnits(next)) return line;
    if (filled(next) > filled(line) || next.number > line.number + 1 || line.cells[0]?.startsWith('#')) continue;
    const shown = clip(next.cells.join(', '), 80);
    throw fault(path, next, `"${shown}" looks like a second header. Keep one line of column names above the data.`);
  }
  return undefined;
}

/** The name of each column that is in use, by its index. */
function columnsOf(header: Line, body: Line[], path: string): Map<number, string> {
  const columns = new Map([...header.cells.entries()].filter(([, name]) => name !== ''));
  const names = new Set<string>();
  for (const name of columns.values()) {
    if (names.has(name)) throw fault(path, header, `two columns are named "${name}". Rename one.`);
    names.add(name);
  }
  // pandas and R write their row labels first, under no name.
  const start = header.cells.findIndex(Boolean);
  for (const line of body) {
    const stray = line.cells.find((cell, column) => cell !== '' && column > start && !columns.has(column));
    const fix = 'Name the column in the header, or put quotes round a value that holds the delimiter.';
    if (stray) throw fault(path, line, `"${clip(stray, 80)}" is in a column without a name. ${fix}`);
  }
  return columns;
}

/** The decimal marks without which some cell would be no number. */
function marksIn(cells: string[]): Mark[] {
  const shows = (cell: string, mark: Mark): boolean =>
    numberOf(cell, OTHER[mark]) === undefined && numberOf(cell, mark) !== undefined;
  const neverShows = { '.': DIGITS, ',': PLAIN };
  return MARKS.filter((mark) => cells.some((cell) => !neverShows[mark].test(cell) && shows(cell, mark)));
}

function onlyOf(marks: Mark[]): Mark | undefined {
  return new Set(marks).size === 1 ? marks[0] : undefined;
}

function valueOf(cell: string, mark: Mark): Row[string] {
  return numberOf(cell, mark) ?? numberOf(cell, OTHER[mark]) ?? (MISSING.test(cell) ? null : cell);
}

/** Where no cell shows the decimal mark, only the usual one is taken on trust. */
function isAmbiguous(cell: string, usual: Mark): boolean {
  return !DIGITS.test(cell) && !cell.includes(usual) && valueOf(cell, '.') !== valueOf(cell, ',');
}

/** Lines that stand among the data, and would be taken for it. */
function refuseStrays(body: Line[], numeric: number[], path: string): void {
  const last = body.at(-1);
  const label = last?.cells.find(Boolean) ?? '';
  if (last && numeric.length > 0 && TOTAL.test(label))
    throw fault(path, last, `"${label}" looks like a line of totals, not of data. Remove it, or rename it.`);
  for (const line of body) {
    const broken = numeric.map((column) => line.cells[column] ?? '').find((cell) => FORMULA_ERROR.test(cell));
    if (broken) throw fault(path, line, `"${broken}" is a spreadsheet's error. Fix its formula, or empty the cell.`);
  }
}

/** Makes plain numbers of a column of prices, unless it mixes currencies. */
function dropCurrency(body: Line[], column: number): void {
  const cells = cellsOf(body, column);
  const signs = new Set(cells.filter((cell) => CURRENCY.test(cell)).map((cell) => CURRENCY.exec(cell)?.[0].trim()));
  if (signs.size !== 1) return;
  const bare = cells.map((cell) => cell.replace(CURRENCY, ''));
  if (holdsNumbers(bare)) body.forEach(({ cells }, row) => (cells[column] = bare[row] ?? ''));
}

function rowsOf(lines: Line[], delimiter: string, path: string): Row[] {
  const header = headerOf(lines, path);
  if (!header) return [];
  const body = lines.filter((line) => line.number > header.number && !isDecoration(line, header));
  if (body[0] && holdsUnits(body[0]) && body[1]?.cells.some(isNumber)) body.shift();
  const columns = [...columnsOf(header, body, path)].map(([index, name]) => {
    dropCurrency(body, index);
    const cells = cellsOf(body, index);
    const isNumeric = holdsNumbers(cells);
    const marks = isNumeric ? marksIn(cells) : [];
    return { index, name, isNumeric, marks, mark: onlyOf(marks) };
  });
  const numeric = columns.filter(({ isNumeric }) => isNumeric).map(({ index }) => index);
  refuseStrays(body, numeric, path);
  const tableMark = onlyOf(columns.flatMap(({ marks }) => marks));
  const usual = delimiter === ';' ? ',' : '.';
  // A copy of this has every key already, so one named `__proto__` stays a key.
  const blank: Row = Object.fromEntries(columns.map(({ name }) => [name, null]));

  return body.map((line) => {
    const row = { ...blank };
    for (const { index, name, isNumeric, mark = tableMark } of columns) {
      const cell = line.cells[index] ?? '';
      if (isNumeric && !mark && isAmbiguous(cell, usual)) {
        const readings = `${cell.replace(/[.,]/, '')} or ${cell.replace(',', '.')}`;
        throw fault(path, line, `"${cell}" may mean ${readings}. Remove its separator, or add a decimal: ${cell}0.`);
      }
      row[name] = isNumeric ? valueOf(cell, mark ?? usual) : cell || null;
    }
    return row;
  });
}

/** About what V8 needs for the text and its rows, to judge by the first lines. Short strings are shared. */
function megabytesFor(text: string, delimiter: string): number {
  const head = text.slice(0, SAMPLE_CHARACTERS).replaceAll('"', '');
  const bytesOf = (cell: string): number =>
    8 + (/^-?\d+[.,]\d*[1-9]/.test(cell) ? 16 : cell.length > 10 ? cell.length : 0);
  const bytes = sum(linesOf(recordsOf(head, delimiter)).map(({ cells }) => 32 + sum(cells.map(bytesOf))));
  return (text.length * (1 + bytes / SAMPLE_CHARACTERS)) / 2 ** 20;
}

/** The rows of a table, by column name. A column is parsed as numbers where most of its cells are numbers. */
export function readTable(text: string, path: string, memoryMb = Infinity): Row[] {
  const plain = text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/^```\w*(?=\n)|\n```\n*$/g, '');
  const [declaration = '', declared] = /^"?sep=(.)"?.*/i.exec(plain) ?? [];
  const content = plain.slice(declaration.length);
  const delimiter = declared ?? delimiterOf(content);
  const needed = Math.ceil(megabytesFor(content, delimiter));
  if (needed > memoryMb + SLACK_MB) {
    const fix = `Set limits.memoryMb in problem.yaml to ${2 * needed}, or keep a sample of the rows.`;
    throw new Error(`${path}: its rows need about ${needed} MB, and the memory limit is ${memoryMb} MB. ${fix}`);
  }
  let lines: Line[];
  try {
    lines = linesOf(recordsOf(content, delimiter));
  } catch (error) {
    const line = content.slice(0, content.lastIndexOf('"')).split('\n').length;
    throw new Error(`${path}:${line}: a quote here or above is never closed. Close it, or write it twice.`, {
      cause: error,
    });
  }
  return rowsOf(lines, delimiter, path);
}
