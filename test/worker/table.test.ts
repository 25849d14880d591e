import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readTable } from '../../worker/table.ts';

const read = (text) => readTable(text, 'a.csv');

describe('readTable', () => {
  it.each([
    ['commas', 'city,size,loss\nBern,1200,0.5\nOslo,7,-3.125\n'],
    ['a mark and CRLF', '\uFEFFcity,size,loss\r\nBern,1200,0.5\r\nOslo,7,-3.125'],
    ['semicolons and decimal commas', 'city;size;loss\nBern;1.200;0,5\nOslo;7;-3,125'],
    ['tabs', 'city\tsize\tloss\nBern\t1 200\t0,5\nOslo\t7\t−3,125'],
    ['a declared delimiter', 'sep=|\ncity|size|loss\nBern|1200|.5\nOslo|7|-3125e-3'],
    ['thousands in quotes', 'city,size,loss\nBern,"1,200",0.5\nOslo,7,(3.125)'],
    ['titles', 'Losses, by city\n\nExported: today,,\ncity,size,loss\nBern,1200,0.5\nOslo,7,3.125-'],
    ['empty rows and columns', ',,,,\n,city,size,,loss,\n\n,Bern,1200,,0.5,\n,,,,\n,Oslo,7,,-3.125,\n\n'],
    ['padding', ' city , size , loss \n "Bern" , 1200 , 0.5\n Oslo ,    7 , -3.125 '],
    ['prices', 'city,size,loss\nBern,"$1,200",0.5 €\nOslo,$ 7,-3.125€'],
    ['row labels', ',city,size,loss\n0,Bern,1200,0.5\n1,Oslo,7,-3.125'],
    ['units, and the header again', 'city,size,loss\n,[m],[-]\nBern,1200,0.5\ncity,size,loss\nOslo,7,-3.125'],
    ['a code fence and full-width digits', '```csv\ncity,size,loss\nBern,１２００,0.5\nOslo,7,-3.125\n```'],
  ])('reads %s', (_, text) => {
    expect(read(text)).toEqual([
      { city: 'Bern', size: 1200, loss: 0.5 },
      { city: 'Oslo', size: 7, loss: -3.125 },
    ]);
  });

  it.each([
    ['', []],
    [
      'price,n\n$5,1\n€6,2',
      [
        { price: '$5', n: 1 },
        { price: '€6', n: 2 },
      ],
    ],
    ['x,y\n', []],
    ['in,out\n[],[]', [{ in: '[]', out: '[]' }]],
    ['code\n"a\n```\nb"', [{ code: 'a\n```\nb' }]],
    ['x\n1,5\n2\n', [{ x: 1.5 }, { x: 2 }]],
    [
      'x,y\n1.234,NA\n,2',
      [
        { x: 1.234, y: null },
        { x: null, y: 2 },
      ],
    ],
    ['name,2023,2024\na,1,2', [{ name: 'a', 2023: 1, 2024: 2 }]],
    [
      'in,out\na,b\n1,c\nnone,d',
      [
        { in: 'a', out: 'b' },
        { in: '1', out: 'c' },
        { in: 'none', out: 'd' },
      ],
    ],
    ['__proto__,y\n1,2', [{ ['__proto__']: 1, y: 2 }]],
  ])('reads %j', (text, rows) => {
    expect(read(text)).toEqual(rows);
  });

  it.each([
    ['x;y\n1;2\n3;1.234', /^a.csv:3: "1.234" may mean 1234 or 1.234\./],
    ['x,y\n1,"1,234"', /^a.csv:2: "1,234" may mean 1234 or 1.234\./],
    ['x,y\n1,2\n3,4,5', /^a.csv:3: "5" is in a column without a name/],
    ['x,y\n1,2,5\n3,4,5', /^a.csv:2: "5" is in a column without a name/],
    ['x,y\n1,5,2,5\n3,5,4,5', /^a.csv:2: "1" is a number.*With decimal commas, put semicolons/],
    ['1,2\n3,4', /^a.csv:1: "1" is a number.*Add a header/],
    ['x,x\n1,2', /^a.csv:1: two columns are named "x"/],
    ['x,y\nm,s\n1,2\n3,4', /^a.csv:2: "m, s" looks like a second header/],
    ['x,y\na,1\nb,2\nTotal,3', /^a.csv:4: "Total" looks like a line of totals/],
    ['x,y\n1,2\n2,#DIV/0!', /^a.csv:3: "#DIV\/0!" is a spreadsheet's error/],
    ['x,y\n"a\n\nb",1\n\nc,2,3', /^a.csv:6: "3" is in a column without a name/],
    ['x,y\n1,2\n3,"4\n5,6', /^a.csv:3: a quote/],
  ])('stops at %j', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  it('reads the same with and without its short cuts', () => {
    const cell = fc.oneof(
      fc.stringMatching(/^-?\d{1,4}(\.\d{1,4})?(e-?\d{1,3})?$/),
      fc.constantFrom('', ' 7 ', '\u00a0', 'NA', '1,234', '0,5', '1.234,5', '3-', '$5', 'a b', '\n', '\n\n'),
    );
    const lines = fc.array(fc.tuple(cell, cell), { maxLength: 6 });
    const outcome = (text) => {
      try {
        return JSON.parse(JSON.stringify(read(text)).normalize('NFKC'));
      } catch (error) {
        return error.message.normalize('NFKC');
      }
    };
    const property = fc.property(lines, fc.constantFrom(',', ';', '\t'), (rows, delimiter) => {
      const body = rows.map((cells) => cells.join(delimiter)).join('\n');
      // A quote calls for the parser, and a full-width digit for the rewriting of its number.
      const wide = body.replace(/\d/g, (digit) => String.fromCharCode(0xff10 + Number(digit)));
      expect(outcome(`x${delimiter}y\n${body}`)).toEqual(outcome(`"x"${delimiter}y\n${wide}`));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('refuses a table that is far too large for the memory limit, and says what it needs', () => {
    const text = `x,y\n${'1.5,2.5\n'.repeat(1e6)}`;
    expect(() => readTable(text, 'a.csv', 16)).toThrow(/^a.csv: its rows need about 84 MB.*memoryMb.* 168, or/);
  });

  it('reads back what a spreadsheet writes, in each dialect', () => {
    const label = fc.stringMatching(/^a[a ,;"\n]{0,6}b$/);
    const row = fc.record(
      { label, x: fc.integer(), y: fc.double({ noNaN: true, min: 1e-9, max: 1e9 }) },
      { noNullPrototype: true },
    );
    const dialect = fc.constantFrom([',', '.'], [';', ','], ['\t', '.']);
    const property = fc.property(fc.array(row, { minLength: 1 }), dialect, (rows, [delimiter, mark]) => {
      const cast = { number: (value) => String(value).replace('.', mark) };
      expect(read(stringify(rows, { header: true, delimiter, cast }))).toEqual(rows);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});
