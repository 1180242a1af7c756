import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { faultOf } from '../../src/columns/rows.js';
import { loadText, Scanner } from '../../src/formats/delimited/scanner.js';

/** Scans text in pieces that end at the given lines, carrying over what each leaves unfinished. */
function scan(text, { delimiter = ',', width = 3, cuts = [], header } = {}) {
  const used = Array.from({ length: width }, (_, cell) => cell);
  const dialect = { delimiter: delimiter.charCodeAt(0), newline: 10, width, used, header };
  const lines = text.split(/(?<=\n)/);
  const ends = [...new Set([...cuts.filter((cut) => cut < lines.length), lines.length])].sort(
    (a, b) => a - b,
  );
  const rows = [];
  let [carry, linesBefore] = [new Uint8Array(0), 0];
  ends.forEach((end, i) => {
    const piece = loadText([carry, Buffer.from(lines.slice(ends[i - 1] ?? 0, end).join(''))], 10);
    const scanner = new Scanner(piece, dialect, end === lines.length);
    while (scanner.next()) {
      for (let row = 0; row < scanner.count; row++) {
        const cells = used.map((cell) => scanner.string(scanner.cells(cell), row));
        rows.push([linesBefore + scanner.lines[row] + 1, faultOf(scanner.flags[row]) ?? cells]);
      }
    }
    [carry, linesBefore] = [scanner.unfinished ?? new Uint8Array(0), linesBefore + scanner.lineCount];
  });
  return rows;
}

const anyCuts = fc.array(fc.integer({ min: 1, max: 30 }));

it('reads random files as a CSV library does, wherever they are cut', () => {
  const anyCell = fc.tuple(
    fc.string({ unit: fc.constantFrom(...'ab1 ,;\t|"\n站é😀'), maxLength: 40, size: 'max' }),
    fc.boolean(),
  );
  const anyRows = fc.array(fc.array(anyCell, { minLength: 3, maxLength: 3 }), { maxLength: 20 });
  fc.assert(
    fc.property(
      anyRows,
      fc.constantFrom(...',;\t|'),
      fc.constantFrom('\n', '\r\n'),
      fc.boolean(),
      anyCuts,
      (rows, delimiter, newline, ended, cuts) => {
        const write = ([text, quote]) =>
          quote || /["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
        const text = rows.map((row) => row.map(write).join(delimiter)).join(newline) + (ended ? newline : '');
        const expected = parse(text, { delimiter, record_delimiter: newline, skip_empty_lines: true })
          .map((row) => row.map((cell) => cell.trim()))
          .filter((row) => row.join('') !== '');
        expect(scan(text, { delimiter, cuts }).map(([, cells]) => cells)).toEqual(expected);
      },
    ),
    { numRuns: 2000 },
  );
});

it('reads any bytes the same wherever they are cut', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom(...'a,,""\n\n \r'), maxLength: 80, size: 'max' }),
      anyCuts,
      (text, cuts) => {
        expect(scan(text, { cuts })).toEqual(scan(text));
      },
    ),
    { numRuns: 3000 },
  );
});

it('reads long runs of rows without quotes as splitting each line does', () => {
  const anyCell = fc.constantFrom('', 'a', '12', ' b ', '\u3000站\u00a0', "'=1", "'x", '2018-09-01 08:05:00');
  const anyOddLine = fc.constantFrom('blank', 'spaces', 'short', 'long', 'header');
  fc.assert(
    fc.property(
      fc.constantFrom(2, 3, 7, 40),
      fc.array(anyCell, { minLength: 11, maxLength: 50 }),
      fc.integer({ min: 1, max: 3000 }),
      fc.array(fc.tuple(fc.nat(), anyOddLine), { maxLength: 3 }),
      fc.constantFrom('\n', '\r\n'),
      (width, cells, count, oddLines, newline) => {
        const line = (length, cellAt) => Array.from({ length }, (_, at) => cellAt(at)).join();
        const lines = Array.from({ length: count }, (_, row) =>
          line(width, (at) => (at === row % width ? row : cells[(row + at) % cells.length])),
        );
        const header = line(width, (at) => `c${at}`);
        const [short, long] = [width - 1, width + 1].map((length) => line(length, () => 'x'));
        const odd = { blank: '', spaces: line(width, () => ' '), short, long, header };
        // A long row beside a short one leaves the count of cells right.
        for (const [at, kind] of oddLines)
          lines.splice(at % count, 0, odd[kind], ...(kind === 'long' && at % 2 ? [short] : []));

        const expected = lines.flatMap((text, at) => {
          const split = text.split(',').map((cell) => cell.trim().replace(/^'=/, '='));
          if (split.join('') === '') return [];
          if (text === header) return [[at + 1, 'repeated_header']];
          return [[at + 1, split.length === width ? split : 'bad_field_count']];
        });
        expect(scan(lines.join(newline), { width, header })).toEqual(expected);
      },
    ),
    { numRuns: 60 },
  );
});

it('reads rows that spaces separate as splitting each line does, whether or not they are padded', () => {
  const anyOddLine = fc.constantFrom(
    'a  b c',
    ' a b c',
    'a  c',
    'a  c ',
    ' a c ',
    'a b ',
    'a b c ',
    'a b  ',
    '',
    'a b',
  );
  fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 2000 }),
      fc.array(fc.tuple(fc.nat(), anyOddLine), { maxLength: 3 }),
      fc.constantFrom('\n', '\r\n'),
      (count, oddLines, newline) => {
        const lines = Array.from({ length: count }, (_, row) => `${row} x ${row % 7}`);
        for (const [at, line] of oddLines) lines.splice(at % count, 0, line);
        const expected = lines.flatMap((line, at) => {
          const cells = line === 'a b ' ? ['a', 'b', ''] : line.match(/\S+/g);
          return cells ? [[at + 1, cells.length === 3 ? cells : 'bad_field_count']] : [];
        });
        expect(scan(lines.join(newline), { delimiter: ' ' })).toEqual(expected);
      },
    ),
    { numRuns: 60 },
  );
});

it('knows a repeated header behind a byte-order mark', () => {
  expect(scan('1,2,3\n\ufeffa,b,c\n', { header: 'a,b,c' })[1]).toEqual([2, 'repeated_header']);
});

it('numbers a row by its first line', () => {
  expect(scan('a,"b\nb",c\n\n,,\nd,e,f').map(([line]) => line)).toEqual([1, 5]);
});

it('rejects only the line of a stray quote', () => {
  expect(scan('a,"b,c\nd,e,f\ng,"h",i\n')).toEqual([
    [1, 'bad_quoting'],
    [2, ['d', 'e', 'f']],
    [3, ['g', 'h', 'i']],
  ]);
});

it('rejects a row with cells missing or to spare, but not a trailing delimiter', () => {
  expect(scan('a,b\na,b,c,d\na,b,c,\n').map(([, row]) => row)).toEqual([
    'bad_field_count',
    'bad_field_count',
    ['a', 'b', 'c'],
  ]);
});

it('takes text that only begins with a quoted word as it stands', () => {
  expect(scan('"The Pit" Bar\t5" nail\t "x" ', { delimiter: '\t' })).toEqual([
    [1, ['"The Pit" Bar', '5" nail', 'x']],
  ]);
});

it.each([
  [String.raw`a,"at the \"Lark\", north",c`, 'at the "Lark", north'],
  [String.raw`a,"5\"",c`, '5"'],
  [String.raw`a,"5\", wide",c`, '5", wide'],
  [String.raw`a,"\"C:\\dir\\\" \n",c`, String.raw`"C:\dir\" \n`],
  ['a,"\\"x\\"\ny",c', '"x"\ny'],
  [String.raw`a,"C:\dir\",c`, 'C:\\dir\\'],
  [String.raw`a,"C:\dir\","c"`, 'C:\\dir\\'],
  [String.raw`a,"{""k"":""\""x\""""}",c`, String.raw`{"k":"\"x\""}`],
])('reads the backslashes of %s as the row shows them to be meant', (row, cell) => {
  for (const next of ['d,e,f', '"d","","f"'])
    for (const cuts of [[], [1], [1, 2]])
      expect(scan(`${row}\n${next}\n`, { cuts }).map(([, cells]) => cells[1])).toEqual([
        cell,
        next[0] === 'd' ? 'e' : '',
      ]);
});

it('reads backslashes in standard CSV as themselves, wherever it is cut', () => {
  const anyCell = fc.string({ unit: fc.constantFrom(...'a,"\\\n'), maxLength: 8 }).map((text) => `a${text}a`);
  const anyRows = fc.array(fc.array(anyCell, { minLength: 3, maxLength: 3 }), { minLength: 1 });
  fc.assert(
    fc.property(anyRows, anyCuts, (rows, cuts) => {
      const text = rows.map((row) => `${row.map((cell) => `"${cell.replaceAll('"', '""')}"`)}\n`).join('');
      expect(scan(text, { cuts }).map(([, cells]) => cells)).toEqual(rows);
    }),
  );
});
