/** Reads a CSV file as people and spreadsheets save it. Where a reading would be a guess, it stops and says why. */
import { type Info, parse } from 'csv-parse/sync';
import type { Row } from './evaluator.ts';
import { clip } from './text.ts';

interface Line {
  number: number;
  cells: string[];
}

type Mark = '.' | ',';

/** A comma inside a cell is far more common than the others, so it is tried after them. */
const DELIMITERS = ['\t', ';', ',', '|'];
const SAMPLE_LINES = 100;

const MISSING = /^(n\/?a|#n\/a|nan|null|-)?$/i;

const TOTAL = /^((grand )?totals?|sum|average|mean):?$/i;
const FORMULA_ERROR = /^#[A-Z/0]+[!?]$/;

const CURRENCY = /(?<=^[-+\u2212(]?)\p{Sc}\s?|\s?\p{Sc}$/u;

const NUMBER: Record<Mark, RegExp> = {
  '.': /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[,\s'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ',': /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,\d+)?|,\d+)(?:e[+-]?\d+)?$/i,
};

/** The value of a cell where `mark` is the decimal mark. */
function numberOf(cell: string, mark: Mark): number | undefined {
  const text = cell
    .replace(/[\uFF0B-\uFF19]/g, (fullWidth) => fullWidth.normalize('NFKC'))
    // A true minus sign, and the two ways in which accountants write one.
    .replace(/^\u2212(.+)|^\((.+)\)$|^(.+)-$/, '-$1$2$3');
  if (!NUMBER[mark].test(text)) return undefined;
  const value = Number(text.replace(mark === '.' ? /[,\s'’]/g : /[.\s'’]/g, '').replace(',', '.'));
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

/** The lines that hold anything. */
function linesOf(text: string, delimiter: string, limit = -1): Line[] {
  const options = { delimiter, record_delimiter: '\n', relax_column_count: true, relax_quotes: true, ltrim: true };
  const records = parse(text, { ...options, skip_empty_lines: true, info: true, to: limit }) as unknown as {
    record: string[];
    info: Info;
  }[];
  // Padding after a closing quote keeps the parser from taking the quotes off.
  const tidy = (cell: string): string => cell.replace(/^"(.*)"\s+$/s, '$1').trim();
  return records.map(({ record, info }) => ({ number: info.lines, cells: record.map(tidy) })).filter(filled);
}

/** How many of the first lines a delimiter splits into the same number of cells. */
function fitOf(text: string, delimiter: string): number {
  try {
    const lines = linesOf(text, delimiter, SAMPLE_LINES);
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

function holdsNumbers(lines: Line[], column: number): boolean {
  const cells = lines.map(({ cells }) => cells[column] ?? '');
  const values = cells.filter((cell) => !MISSING.test(cell) && !FORMULA_ERROR.test(cell));
  return values.filter(isNumber).length * 2 > values.length;
}

/** The first line that is no title, comment or note. */
function headerOf(lines: Line[], path: string): Line | undefined {
  const sample = lines.slice(0, SAMPLE_LINES);
  const width = Math.max(...sample.map(filled));
  const isWide = (line: Line): boolean => filled(line) * 2 > width || (!line.cells[0] && filled(line) === width - 1);
  const wide = sample.filter(isWide);
  const tail = wide.slice(Math.floor(wide.length / 2));
  const numeric = [...(tail.at(-1)?.cells.keys() ?? [])].filter((column) => holdsNumbers(tail, column));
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

/** The decimal mark that these cells show, if they show one and only one. */
function markOf(cells: string[]): Mark | undefined {
  const shows = (mark: Mark, other: Mark): boolean =>
    cells.some((cell) => numberOf(cell, other) === undefined && numberOf(cell, mark) !== undefined);
  const [point, comma] = [shows('.', ','), shows(',', '.')];
  return point === comma ? undefined : point ? '.' : ',';
}

function valueOf(cell: string, mark: Mark | undefined, usual: Mark, ambiguous: () => Error): Row[string] {
  if (MISSING.test(cell)) return null;
  const [withPoint, withComma] = [numberOf(cell, '.'), numberOf(cell, ',')];
  if (withPoint === undefined || withComma === undefined || withPoint === withComma)
    return withPoint ?? withComma ?? cell;
  if (!mark && !cell.includes(usual)) throw ambiguous();
  return (mark ?? usual) === '.' ? withPoint : withComma;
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
  const signs = new Set(body.flatMap(({ cells }) => CURRENCY.exec(cells[column] ?? '')?.[0].trim() ?? []));
  if (signs.size !== 1) return;
  const bare = body.map((line) => ({ ...line, cells: [(line.cells[column] ?? '').replace(CURRENCY, '')] }));
  if (holdsNumbers(bare, 0)) body.forEach(({ cells }, row) => (cells[column] = bare[row]?.cells[0] ?? ''));
}

function rowsOf(lines: Line[], delimiter: string, path: string): Row[] {
  const header = headerOf(lines, path);
  if (!header) return [];
  const body = lines.filter((line) => line.number > header.number && !isDecoration(line, header));
  if (body[0] && holdsUnits(body[0]) && body[1]?.cells.some(isNumber)) body.shift();
  const columns = [...columnsOf(header, body, path)].map(([index, name]) => {
    dropCurrency(body, index);
    const cells = holdsNumbers(body, index) ? body.map(({ cells }) => cells[index] ?? '') : [];
    return { index, name, cells, isNumeric: cells.length > 0, mark: markOf(cells) };
  });
  const numeric = columns.filter(({ isNumeric }) => isNumeric).map(({ index }) => index);
  refuseStrays(body, numeric, path);
  const tableMark = markOf(columns.flatMap(({ cells }) => cells));
  const usual = delimiter === ';' ? ',' : '.';

  return body.map((line) => {
    const entries = columns.map(({ index, name, isNumeric, mark = tableMark }) => {
      const cell = line.cells[index] ?? '';
      const ambiguous = (): Error => {
        const readings = `${cell.replace(/[.,]/, '')} or ${cell.replace(',', '.')}`;
        return fault(path, line, `"${cell}" may mean ${readings}. Remove its separator, or add a decimal: ${cell}0.`);
      };
      return [name, isNumeric ? valueOf(cell, mark, usual, ambiguous) : cell || null] as const;
    });
    return Object.fromEntries(entries);
  });
}

/** The rows of a table, by column name. A column is parsed as numbers where most of its cells are numbers. */
export function readTable(text: string, path: string): Row[] {
  const plain = text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(/^```\w*(?=\n)|\n```\n*$/g, '');
  const [declaration = '', declared] = /^"?sep=(.)"?.*/i.exec(plain) ?? [];
  const content = plain.slice(declaration.length);
  const delimiter = declared ?? delimiterOf(content);
  let lines: Line[];
  try {
    lines = linesOf(content, delimiter);
  } catch (error) {
    const line = content.slice(0, content.lastIndexOf('"')).split('\n').length;
    throw new Error(`${path}:${line}: a quote here or above is never closed. Close it, or write it twice.`, {
      cause: error,
    });
  }
  return rowsOf(lines, delimiter, path);
}
