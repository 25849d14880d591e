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
    ['x,y\n1,2\n3,"4\n5,6', /^a.csv:3: a quote/],
  ])('stops at %j', (text, message) => {
    expect(() => read(text)).toThrow(message);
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
