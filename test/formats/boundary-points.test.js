import { dirname } from 'node:path';
import { parcelsAudit, parcelsClip } from 'citytrace';
import iconv from 'iconv-lite';
import { expect, it } from 'vitest';
import { square } from '../parcels/features.js';
import { fileWith, newPath, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

const TEXT = `[属性描述]
坐标系=2000国家大地坐标系
几度分带=3
投影类型=高斯克吕格
计量单位=米
带号=38
精度=0.0001
转换参数=,,,,,,
[地块坐标]
10,1.9900,7,东地块,面,H50G001,住宅,0101,@
J1,1,3400000.0000,38500000.0000
J2,1,3400100.0000,38500000.0000
J3,1,3400100.0000,38500200.0000
J4,1,3400000.0000,38500200.0000
J1,1,3400000.0000,38500000.0000
J5,2,3400010.0000,38500010.0000
J6,2,3400010.0000,38500020.0000
J7,2,3400020.0000,38500020.0000
J8,2,3400020.0000,38500010.0000
J5,2,3400010.0000,38500010.0000
`;
const FAR = [square([100, 10, 100.1, 10.1])];
const txt = (content) => fileWith(content, 'plots.txt');
/** With nothing erased, the answer is the file's own features. */
const copied = (input, options) =>
  collect(parcelsClip(input, FAR, { erase: true, area: 'planar', ...options }));

it.each([
  ['as it is', TEXT],
  ['in GBK, with CRLF', iconv.encode(TEXT.replaceAll('\n', '\r\n'), 'gbk')],
  ['in UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['with a title, a mark and empty lines', `\ufeff界址点成果表\n${TEXT.replaceAll('\n', ' \n\n')}`],
  ['with Chinese commas', TEXT.replaceAll(',', '，').replaceAll('=', '＝')],
  ['with some Chinese commas, and a ring left out', TEXT.replace('J2,1,', 'J2，1,').replace('J3,1,', 'J3,,')],
  ['with a signature', `${TEXT}制表人：张三，审核：李四\n\x1a`],
  ['with no zone in front', TEXT.replaceAll(',38500', ',500')],
  ['with the zone only in front', TEXT.replace('带号=38', '带号=')],
  ['with eastings first', TEXT.replace(/(34\d+\.0+),(38\d+\.0+)/g, '$2,$1')],
  ['with rings left open', TEXT.replace(/(J4.*\n)J1.*\n/, '$1').replace(/J5.*\n$/, '')],
  ['with one number for all rings, and no J', TEXT.replace(/^J(\d),\d/gm, '$1,1')],
  ['with a unit on its area, and no @', TEXT.replace('1.9900', '1.99公顷').replace(',@', '')],
])('reads a plot with a hole %s', async (_, content) => {
  const { rows, summary } = await copied(txt(content), { toCrs: 4526 });
  expect(rows.map(({ properties }) => properties)).toEqual([
    {
      hectares: 1.99,
      number: '7',
      name: '东地块',
      sheet: 'H50G001',
      use: '住宅',
      class: '0101',
      area_m2: 19_900,
      parcel_share: 1,
    },
  ]);
  expect(rows[0].geometry.coordinates.flat(3).slice(0, 2).map(Math.round)).toEqual([38_500_000, 3_400_000]);
  expect(summary.notes.join()).not.toContain('disagrees');
});

it("keeps a comma in a plot's name", async () => {
  const { rows } = await copied(txt(TEXT.replace('东地块', '东地块,二期')));
  expect(rows[0].properties).toMatchObject({ name: '东地块,二期', class: '0101' });
});

it('writes what it read', async () => {
  const output = newPath('out.txt');
  await copied(txt(TEXT), { output });
  expect(readText(output)).toBe(TEXT.replaceAll('\n', '\r\n'));
});

it('writes features in degrees in their zone, with text that stays in its cell', async () => {
  const output = newPath('out.txt');
  const parcel = [square([114, 30, 114.001, 30.001], { DKMC: 'a,b\nJ1', DLBM: '0101' })];
  const { summary } = await collect(parcelsClip(parcel, parcel, { output }));
  expect(readText(output)).toMatch(
    /带号=38[^]*\n5,1\.069\d,1,a，b J1,面,,,0101,@\r\nJ1,1,3320113\.\d{4},38500000\.0000/,
  );
  expect(summary.notes.join()).toContain('no place for patch_DKMC');
  await expect(parcelsClip(FAR, FAR, { output, toCrs: 3857 })).rejects.toThrow(/Gauss-Krüger/);
});

it('says when the points disagree with the stated area', async () => {
  const { summary } = await copied(txt(TEXT.replace('1.9900', '1.9905')));
  expect(summary.notes.join()).toContain(
    'disagrees with the points in 1 plot: 7 (1.9905 ha stated, 1.9900 measured)',
  );
});

it.each([
  ['lost points', TEXT.replace(/J7[^]*/, ''), /bad_points/],
  ['a coordinate that is no number', TEXT.replace('3400020.0000', '34OOO20'), /bad_points/],
  [
    'another zone than it says',
    TEXT.replace('带号=38', '带号=39'),
    /带号=39, but its eastings begin with 38/,
  ],
  ["a town's own grid", TEXT.replace('2000国家大地', '广州2000'), /names no coordinate system/],
  ['no plot', TEXT.replace(/10,1[^]*/, ''), /no plot/],
])('stops at %s', async (_, content, message) => {
  await expect(copied(txt(content), { area: undefined })).rejects.toThrow(message);
});

it('calls plots by their files too, where their numbers begin again in each', async () => {
  const folder = dirname(txt(TEXT));
  fileWith(TEXT, 'more.txt', folder);
  const { rows } = await collect(parcelsAudit(folder, { parcels: txt(TEXT) }));
  expect(rows.map(({ patch }) => patch)).toEqual(['more.txt:7', 'plots.txt:7']);
});

it('audits a folder of plots by their numbers', async () => {
  const folder = dirname(txt(TEXT));
  fileWith(TEXT.replace(',7,', ',8,'), 'more.txt', folder);
  const { rows } = await collect(parcelsAudit(folder, { parcels: txt(TEXT), area: 'planar' }));
  expect(rows.map(({ patch, area_m2: area }) => [patch, area])).toEqual([
    ['8', 19_900],
    ['7', 19_900],
  ]);
});
