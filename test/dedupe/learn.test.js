import { writeFileSync } from 'node:fs';
import { dedupe } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { Random } from '../../dist/columns/random.js';
import { DATA, fileWith, newPath, readCsv, readText, realFile } from '../support/files.js';
import { collect, RESOURCES } from '../support/jobs.js';
import { accuracyOf, madeUpPeople, PEOPLE_COLUMNS } from './people.js';

const table = (...lines) => fileWith(`${lines.join('\n')}\n`);
const rowsOf = async (input, options) => (await collect(dedupe(input, options))).rows;
const pairsOf = async (input, options) => (await rowsOf(input, options)).map(({ a, b }) => `${a} ${b}`);
const people = (...args) => [...madeUpPeople(...args)];
const idsOf = (records) => records.map(({ id }) => id);
const BY_ID = { learn: PEOPLE_COLUMNS, id: 'id', threads: 1 };

const FAMILY = [
  'name,born,address,phone',
  'Maria Kowalski,1984-03-07,12 Orchard Road,555 0141',
  'Maria Kowalsky,7 Mar 1984,12 Orchard Rd,',
  'Piotr Kowalski,1981-11-23,12 Orchard Road,555 0141',
  'Chen Wei,1990-06-30,8 Mill Lane,555 0177',
  'Chen Wei,1990-06-30,,5550177',
];
const LEARN_FAMILY = { learn: FAMILY[0], threads: 1 };

describe('with no labels', () => {
  it.each(['latin', 'chinese'])('tells %s people from the others of their households', async (script) => {
    const records = people(3000, { script });
    const { precision, recall } = accuracyOf(await rowsOf(records, BY_ID), idsOf(records));
    expect(precision).toBeGreaterThan(0.99);
    expect(recall).toBeGreaterThan(0.975);
  });

  it.each(['first,surname', 'last,first', 'x,y'])(
    'does so with no date of birth, under the headings %s',
    async (headings) => {
      const [one, other] = headings.split(',');
      const records = people(1500).map(({ given_name, surname, ...rest }) =>
        one === 'last'
          ? { ...rest, last: surname, first: given_name }
          : { ...rest, [one]: given_name, [other]: surname },
      );
      const rows = await rowsOf(records, { ...BY_ID, learn: `${headings},address,town,postcode,phone` });
      expect(accuracyOf(rows, idsOf(records)).f1).toBeGreaterThan(0.92);
    },
  );

  it('tells twins apart by an id number, though their names are alike', async () => {
    const random = new Random(4);
    const number = () => String(1e11 + random.below(2 ** 30) * 811);
    const single = [
      ...new Map(people(1500, { script: 'chinese' }).map((one) => [parseInt(one.id), one])).values(),
    ]
      .filter((one) => Object.values(one).every(Boolean))
      .map(({ id, surname, given_name, born, address, phone }) => ({
        id,
        姓名: surname + given_name,
        born,
        address,
        phone,
        证件号: number(),
      }));
    const twins = single
      .slice(0, 20)
      .map((one) => ({ ...one, id: `twin${one.id}`, 姓名: `${one.姓名.slice(0, -1)}琳`, 证件号: number() }));
    const records = [...single, ...single.slice(100, 400), ...twins];
    const rows = await rowsOf(records, { ...BY_ID, learn: '姓名,born,address,phone,证件号' });
    expect(accuracyOf(rows, idsOf(records)).f1).toBe(1);
  });

  it.each([
    ['中铁十一局集团有限公司', '中铁十二局集团有限公司'],
    ['阳光花园A栋', '阳光花园B栋'],
    ['Harbour Growth Fund II LP', 'Harbour Growth Fund III LP'],
    ['First Baptist Church', 'Second Baptist Church'],
  ])('keeps %s from %s at one address', async (first, second) => {
    const input = table(
      'name,address',
      `${first},1 Bank Street`,
      `${second},1 Bank Street`,
      `${second},1 Bank Street`,
      'Mill Cafe,8 Elm Road',
    );
    expect(await pairsOf(input, { learn: 'name,address' })).toEqual(['2 3']);
  });

  it('takes the equal values of a lone column to match, and says so', async () => {
    const records = people(1000).map(({ phone }) => ({ phone }));
    const { rows, summary } = await collect(dedupe(records, { learn: 'phone', minProbability: 0.97 }));
    expect(rows.map(({ a, b }) => `${a} ${b}`)).toEqual(
      expect.arrayContaining(await pairsOf(records, { same: 'phone' })),
    );
    expect(summary.notes.join()).toContain('namesakes');
  });

  it('takes 1900-01-01 for no date', async () => {
    const withBorn = (born) =>
      rowsOf(
        people(150).map((one, at) => (at % 3 ? one : { ...one, born })),
        BY_ID,
      );
    expect(await withBorn('1900-01-01')).toEqual(await withBorn(''));
  });

  it('finds next to nothing among people who are all different', async () => {
    const single = [...new Map(people(3000).map((one) => [parseInt(one.id), one])).values()];
    expect((await rowsOf(single, BY_ID)).length).toBeLessThan(3);
  });

  it('chooses its keys on a sample of many records, and says about how much they miss', async () => {
    const records = people(30_000);
    const { rows, summary } = await collect(dedupe(records, BY_ID));
    const { precision, recall } = accuracyOf(rows, idsOf(records));
    expect(precision).toBeGreaterThan(0.99);
    expect(recall).toBeGreaterThan(0.975);
    expect(summary.counts.missed_share).toBeLessThan(0.02);
    expect(summary.counts.candidates).toBeLessThan(30 * records.length);
  });

  it('gives the same bytes on any threads and memory', async () => {
    const [records, texts] = [people(400), new Set()];
    for (const [, resources] of RESOURCES) {
      const [output, review, model] = ['out.csv', 'review.csv', 'model.json'].map(newPath);
      await dedupe(records, { ...BY_ID, ...resources, output, review, model });
      texts.add([output, review, model].map(readText).join());
    }
    expect(texts.size).toBe(1);
  });

  it('gives up on no pair that a full comparison would keep', async () => {
    const records = people(1000, { seed: 2 });
    const all = await rowsOf(records, { ...BY_ID, minProbability: 1e-9 });
    expect(await rowsOf(records, BY_ID)).toEqual(all.filter(({ probability }) => probability >= 0.5));
  });

  it('names the kind of each column, and counts a town once', async () => {
    const [model, random] = [newPath('model.json'), new Random(1)];
    const records = people(2000).map((one) => ({
      ...one,
      postcode: `9${parseInt(one.id) % 80}00`.padStart(6, '1'),
      town: 'abcdefghijklmnopqrst'[parseInt(one.id) % 20].repeat(5),
      income: random.below(90_000) / 10,
    }));
    await dedupe(records, { learn: 'surname,born,postcode,town,income', model, output: newPath('out.csv') });
    const { columns } = JSON.parse(readText(model));
    expect(columns.map(({ kind }) => kind)).toEqual(['name', 'date', 'code', 'name', 'number']);
    expect(columns.map(({ impliedBy }) => impliedBy)).toEqual([
      undefined,
      undefined,
      undefined,
      ['postcode'],
      undefined,
    ]);
  });

  it.each([
    [5, 0],
    [1000, 0],
    [1000, 500],
  ])('makes one cluster of %i copies, among %i others', async (copies, others) => {
    const records = [...Array(copies).fill(people(1, { seed: 9 })[0]), ...people(others)];
    const rows = await rowsOf(records, { ...BY_ID, learn: 'given_name,surname,born', emit: 'unique' });
    expect(rows.filter(({ id }) => id === records[0].id)).toHaveLength(1);
  });

  it('takes a blank or a placeholder as no evidence', async () => {
    const input = table('name,phone', 'ann lee,', 'bo chan,', 'cy diaz,unknown', 'di egan,unknown');
    expect(await pairsOf(input, { learn: 'name,phone' })).toEqual([]);
  });

  it('counts a rare value for more than a common one', async () => {
    const [first] = people(1);
    const twice = (given_name, id) =>
      [1, 2].map((copy) => ({ id: id + copy, given_name, born: `19${id === 'x' ? 20 : 21}-01-01` }));
    const blank = Object.fromEntries(Object.keys(first).map((column) => [column, '']));
    const others = people(1000).map((one, at) => (at % 10 === 0 ? { ...one, given_name: 'john' } : one));
    const planted = [...twice('john', 'x'), ...twice('zebedee', 'y')].map((one) => ({ ...blank, ...one }));
    const rows = await rowsOf([...others, ...planted], { ...BY_ID, minProbability: 1e-6 });
    const [common, rare] = ['x', 'y'].map((id) => rows.find(({ a, b }) => a === `${id}1` && b === `${id}2`));
    expect(rare.probability).toBeGreaterThan(common.probability);
  });

  it('keeps to --same, --within and --with', async () => {
    const input = table(
      'name,kind,lon,lat',
      'blue cafe,x,8,50',
      'blue cafe,y,8,50',
      'blue cafe,x,8,50.0001',
      'blue cafe,x,8,51',
    );
    const options = { learn: 'name', minProbability: 1e-9 };
    expect(await pairsOf(input, { ...options, same: 'kind' })).toEqual(['1 3', '1 4', '3 4']);
    expect(await pairsOf(input, { ...options, within: '1km' })).toEqual(['1 2', '1 3', '2 3']);
    expect(await pairsOf(table('name'), { ...options, with: input })).toEqual([]);
  });
});

describe('labels', () => {
  it('stand as decided, in pairs and in clusters', async () => {
    const options = { ...LEARN_FAMILY, labels: table('A;B;Match', '4;5;否', '', '3;1;Yes', '2;4;') };
    const rows = await rowsOf(table(...FAMILY), options);
    expect(rows).toContainEqual(expect.objectContaining({ a: 1, b: 3, probability: 1 }));
    expect(rows.filter(({ a }) => a === 4)).toEqual([]);
    const apart = {
      ...LEARN_FAMILY,
      emit: 'clusters',
      labels: table('a,b,match', '1,2,1', '2,3,1', '1,3,0'),
    };
    const [first, , third] = await rowsOf(table(...FAMILY), apart);
    expect(first.cluster).not.toBe(third.cluster);
  });

  it.each([
    [['1,2,maybe'], /match is maybe/],
    [['1,2,1', '2,1,0'], /decided the other way/],
    [['1,2,'], /no pair is decided/],
    [['x,y,1'], /not in the input/],
  ])('are refused if they are %j', async (lines, message) => {
    await expect(
      dedupe(table(...FAMILY), { ...LEARN_FAMILY, labels: table('a,b,match', ...lines) }),
    ).rejects.toThrow(message);
  });

  it('come from a review, which offers the doubtful pairs side by side, and none twice', async () => {
    const records = people(1000);
    const [review, next] = ['review.csv', 'next.csv'].map(newPath);
    const before = await rowsOf(records, { ...BY_ID, review });
    const offered = readCsv(review);
    expect(offered).toHaveLength(200);
    expect(offered[0]).toMatchObject({
      match: '',
      'a.born': records.find(({ id }) => id === offered[0].a).born,
    });
    const labels = table(
      'a,b,match',
      ...offered.map(({ a, b }) => `${a},${b},${Number(parseInt(a) === parseInt(b))}`),
    );
    const { rows, summary } = await collect(dedupe(records, { ...BY_ID, labels, review: next }));
    expect(accuracyOf(rows, idsOf(records)).f1).toBeGreaterThan(accuracyOf(before, idsOf(records)).f1);
    expect(summary.counts).toMatchObject({
      labels: 200,
      precision: expect.any(Number),
      recall: expect.any(Number),
    });
    expect(new Set([...offered, ...readCsv(next)].map(({ a, b }) => `${a} ${b}`)).size).toBe(400);
  });

  it('are not lost to a second review, nor laid on other rows once the input is sorted', async () => {
    const [records, review] = [people(150), newPath('review.csv')];
    const options = { learn: PEOPLE_COLUMNS };
    await rowsOf(records, { ...options, review });
    const filled = readText(review).replace(/^(\d+,\d+),,/gm, '$1,0,');
    writeFileSync(review, filled);
    await expect(dedupe(records, { ...options, review })).rejects.toThrow(/may hold your decisions/);
    expect(readText(review)).toBe(filled);
    expect(
      (await collect(dedupe(records, { ...options, labels: review }))).summary.counts.labels,
    ).toBeGreaterThan(20);
    await expect(dedupe(records.toReversed(), { ...options, labels: review })).rejects.toThrow(
      /now name other records/,
    );
  });

  it.skipIf(!DATA)('beat the fixed rule on real places, with 200 of them', async () => {
    const labelled = readCsv(realFile('dedupe/pairs.csv'));
    async function f1Of(options) {
      const found = new Set(await pairsOf(realFile('dedupe/pois.csv'), { ...options, id: 'id' }));
      const outcomes = labelled
        .slice(200)
        .map(({ a, b, match }) => Number(match) + (found.has(`${a} ${b}`) || found.has(`${b} ${a}`)));
      return (2 * outcomes.filter((both) => both === 2).length) / outcomes.reduce((all, own) => all + own);
    }
    const learned = await f1Of({ learn: 'name,address', within: '1km', labels: labelled.slice(0, 200) });
    expect(learned).toBeGreaterThan((await f1Of({ within: '200m', like: 'name=0.5' })) + 0.02);
  });
});

describe('a saved model', () => {
  it('gives the answer that it first gave, and takes edited weights', async () => {
    const [records, model] = [people(500), newPath('model.json')];
    const first = await rowsOf(records, { ...BY_ID, model });
    expect(await rowsOf(records, { id: 'id', model })).toEqual(first);
    writeFileSync(model, JSON.stringify({ ...JSON.parse(readText(model)), prior: -500 }));
    expect(await rowsOf(records, { model })).toEqual([]);
  });

  it('is refused if it is of other columns, of a later format, or no model', async () => {
    const [input, model] = [table(...FAMILY), newPath('model.json')];
    await rowsOf(input, { ...LEARN_FAMILY, model });
    await expect(dedupe(input, { learn: 'name', model })).rejects.toThrow(
      /was learned with --learn name,born/,
    );
    await expect(dedupe(input, { model: fileWith('{"format":2}') })).rejects.toThrow(/Upgrade citytrace/);
    await expect(dedupe(input, { model: input })).rejects.toThrow(/no model that dedupe saved/);
  });
});

describe('Chinese text', () => {
  it.each([
    ['臺灣風味館', '台湾风味馆', true],
    ['中山南路一〇一号', '中山南路101号', true],
    ['中山南路一百零一号', '中山南路１０１號', true],
    ['中山南路1号', '中山南路1号2栋', true],
    ['中山南路1号', '中山南路11号', false],
    ['实验第一小学', '实验第二小学', false],
  ])('under --like takes %s and %s for one: %s', async (first, second, isOne) => {
    expect(await pairsOf(table('名称', first, second), { like: '名称=0.4' })).toEqual(isOne ? ['1 2'] : []);
  });
});

describe('--emit merged', () => {
  it('takes the commonest value, then the fullest, and never a blank', async () => {
    const input = table(
      'id,key,name,note',
      'a,1,Ann,',
      'b,2,Bo,x',
      'c,1,Annabel,NULL',
      'd,1,Ann,hi',
      'e,1,,hi there',
    );
    expect(await rowsOf(input, { same: 'key', id: 'id', emit: 'merged' })).toEqual([
      { id: 'a', key: '1', name: 'Ann', note: 'hi there', ids: 'a;c;d;e' },
      { id: 'b', key: '2', name: 'Bo', note: 'x', ids: 'b' },
    ]);
  });

  it('keeps a position whole, and lists the members of each source', async () => {
    const options = { within: '50m', emit: 'merged', with: table('lon,lat,phone', '8.0,50.000001,12') };
    expect(await rowsOf(table('lon,lat', '8.00001,50.0'), options)).toEqual([
      { lon: '8.0', lat: '50.000001', phone: '12', ids: '1', with_ids: '1' },
    ]);
  });
});

describe('--one-to-one', () => {
  it('gives up the closest pair where two others are worth more', async () => {
    const options = { on: 'v', within: 2, with: table('v', 3, 5), oneToOne: true };
    expect(await pairsOf(table('v', 3, 1), options)).toEqual(['1 2', '2 1']);
  });

  it('leaves each record one partner under --learn', async () => {
    const records = people(1000);
    const rows = await rowsOf(records.slice(0, 500), { ...BY_ID, with: records.slice(500), oneToOne: true });
    expect(rows.length).toBeGreaterThan(100);
    expect(new Set(rows.flatMap(({ a, b }) => [a, b])).size).toBe(2 * rows.length);
  });
});
