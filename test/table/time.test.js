import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadText, Scanner } from '../../src/formats/delimited/scanner.js';
import { Clock } from '../../src/columns/time/clock.js';
import { TimeColumn } from '../../src/table/time/column.js';
import { TimeParser } from '../../src/table/time/parser.js';
import { parsePeriod } from '../../src/table/time/settle.js';

const read = (text, plan = {}) => new TimeParser(plan).parseText(text);
const micros = (iso) => Date.parse(iso) * 1000;

describe('spellings', () => {
  it.each([
    '2018-09-01 20:05:00',
    '2018-09-01T20:05',
    '2018/9/1 20:05',
    '2018.09.01 20:05:00',
    '20180901200500',
    '20180901 200500',
    '20180901 20:05',
    '2018年9月1日 20:05:00',
    '2018年09月01日20时05分00秒',
    '2018/9/1 8:05:00 PM',
    '2018/9/1 下午 08:05:00',
    '2018/9/1 下午8:05',
    '1 Sep 2018 20:05',
    '01-SEP-2018 8:05 pm',
    'September 1, 2018 20:05',
    '2018-09-01 20：05：00',
    '2018-09-01 20:05:00.000',
    '2018-09-02T04:05:00+08:00',
    '2018-09-01 21:05:00+01',
    '2018-09-01T20:05:00Z',
  ])('reads %s', (text) => expect(read(text)).toBe(micros('2018-09-01T20:05:00Z')));

  it.each([
    ['01/09/18 20.05', '%d/%m/%y %H.%M'],
    ['09/01/2018 08:05 PM', 'MM/dd/yyyy hh:mm a'],
    ['9/1/2018 20:05', 'mdy'],
    ['1535832300', 'unix'],
    ['1535832300000', 'unix-ms'],
    ['43344.8368055556', 'excel'],
  ])('reads %s as %s', (text, format) => {
    expect(read(text, { format, monthFirst: format === 'mdy' })).toBe(micros('2018-09-01T20:05:00Z'));
  });

  it.each([
    '',
    'soon',
    '2018-02-29 08:00:00',
    '2018-13-01 08:00:00',
    '2018-09-01 48:00:00',
    '2018-09-01 35:12.0',
    '2018-09-01 15:12.0',
    '2018年9月1日 晚上1点',
    '2018年9月1日 8',
    '2018-09-01 08:60:00',
    '2018-09-01 08:00:00+25:00',
    '08:00:00',
    '1535832300',
  ])('refuses "%s"', (text) => expect(read(text)).toBeNaN());

  it.each([
    ['晚8：00', '01T20:00'],
    ['晚上 8:05', '01T20:05'],
    ['傍晚6点半', '01T18:30'],
    ['夜里11点整', '01T23:00'],
    ['晚上12点', '02T00:00'],
    ['晚12:30', '02T00:30'],
    ['凌晨12:30', '01T00:30'],
    ['凌晨0点5分', '01T00:05'],
    ['上午12:30', '01T00:30'],
    ['早8点05分', '01T08:05'],
    ['中午11:50', '01T11:50'],
    ['中午12:30', '01T12:30'],
    ['中午1点', '01T13:00'],
    ['下午12:30', '01T12:30'],
    ['下午15:30', '01T15:30'],
    ['8时5分', '01T08:05'],
    ['下午３點０５分', '01T15:05'],
    ['２０：０５', '01T20:05'],
    ['星期六 晚8:05', '01T20:05'],
    ['(周六)20:05', '01T20:05'],
    ['24:20', '02T00:20'],
    ['47:59', '02T23:59'],
  ])('reads the time of day %s', (clock, expected) => {
    for (const date of ['2018年9月1日', '2018年9月1日 ', '2018-09-01 ', '２０１８／９／１　'])
      expect(read(date + clock)).toBe(micros(`2018-09-${expected}Z`));
  });

  it('knows that 12 AM is midnight, and keeps microseconds', () => {
    expect(read('2018/9/1 12:05 AM')).toBe(micros('2018-09-01T00:05:00Z'));
    expect(read('2014-02-01 00:00:00.739166+01')).toBe(micros('2014-01-31T23:00:00Z') + 739_166);
  });
});

it('reads a column of times as the patterns read each alone', () => {
  const anyText = fc
    .tuple(
      fc.constantFrom('2018-09-01', '2018-09-02', '2018/09/01', '13/09/2018', '2018-09-31'),
      fc.constantFrom(' ', 'T', ' 下午 ', ' 晚 ', ' 早 ', ' ＰＭ '),
      fc.constantFrom(
        '08:05:00',
        '23:59:59',
        '24:00:01',
        '47:59:59',
        '48:00:00',
        '08:0x:00',
        '08:60:00',
        '08:05:60',
        '08:05:0:',
        '08:05;00',
        '/8:05:00',
        '08:05:é',
        '8:05:00',
        '108:05:00',
        '24:00:00',
        '08:05:0',
        '08:05',
        '08-05-00',
      ),
      fc.oneof(fc.constant(''), fc.constantFrom('.5', '.25', '.1234567', ',5', '.x')),
      fc.oneof(fc.constant(''), fc.constantFrom('Z', '+08', '+01', '+08:00', ' PM')),
    )
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(anyText, { maxLength: 200, size: 'max' }), (texts) => {
      for (const order of [texts, texts.toSorted()]) {
        const dialect = { delimiter: 9, newline: 10, width: 1, used: [0] };
        const rows = new Scanner(loadText([Buffer.from(order.join('\n'))], 10), dialect, true);
        const column = new TimeColumn(rows, rows.cells(0), undefined, new TimeParser({}), parsePeriod({}));
        const values = [];
        while (rows.next()) {
          column.read();
          values.push(...column.values.subarray(0, rows.count));
        }
        expect(values).toEqual(order.map((text) => read(text)));
      }
    }),
  );
});

describe('zones', () => {
  const berlin = new Clock('Europe/Berlin');

  it('changes offset at the very second', () => {
    expect(berlin.offsetAt(micros('2018-10-28T00:59:59Z')) / 3.6e9).toBe(2);
    expect(berlin.offsetAt(micros('2018-10-28T01:00:00Z')) / 3.6e9).toBe(1);
  });

  it('has no one instant for an hour that is repeated or skipped', () => {
    const [repeated, skipped] = [micros('2018-10-28T02:30:00Z'), micros('2018-03-25T02:30:00Z')];
    expect([berlin.onlyInstant(repeated), berlin.onlyInstant(skipped)]).toEqual([NaN, NaN]);
    expect(berlin.onlyInstant(micros('2018-10-28T03:00:00Z'))).toBe(micros('2018-10-28T02:00:00Z'));
    expect(berlin.instant(repeated)).toBe(micros('2018-10-28T00:30:00Z'));
    expect(berlin.instant(skipped)).toBe(micros('2018-03-25T01:00:00Z'));
  });

  it('asks for the offset of a bound within a repeated hour', () => {
    const from = (text) => parsePeriod({ from: text, timezone: 'Europe/Berlin' }).from.time;
    expect(() => from('2018-10-28 02:30')).toThrow('Add its offset, +02:00 or +01:00');
    expect(from('2018-10-28 02:00')).toBe(micros('2018-10-28T00:00:00Z'));
    expect(from('2018-10-28 02:30+01:00')).toBe(micros('2018-10-28T01:30:00Z'));
    expect(from('1970-01-01')).toBe(micros('1969-12-31T23:00:00Z'));
  });
});
