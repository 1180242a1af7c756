import { dedupe } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { fileWith, newPath, readCsv, readText } from '../support/files.js';
import { collect } from '../support/jobs.js';

const table = (...lines) => fileWith(`${lines.join('\n')}\n`);
const column = (...values) => table('v', ...values);

async function written(input, options) {
  const output = newPath('out.csv');
  const { summary } = await dedupe(input, { ...options, output });
  return { summary, lines: readText(output).trimEnd().split('\n') };
}
const pairsOf = async (input, options) => (await written(input, options)).lines.slice(1);

describe('pairs', () => {
  it('loses none of the pairs that ADDR as printed does', async () => {
    const pairs = await pairsOf(column(4, 2, 3, 9, 11, 1), { on: 'v', within: 2, id: 'v' });
    expect(pairs).toEqual(['4,2,2', '4,3,1', '2,3,1', '2,1,1', '3,1,2', '9,11,2']);
  });

  it('keeps a tie that doubles round past the distance, and nothing beyond', async () => {
    expect(await pairsOf(column(0.1, 0.4, 0.700001), { on: 'v', within: 0.3 })).toEqual(['1,2,0.3']);
  });

  it('divides each column by its scale', async () => {
    const input = table('price,weight', '100,1', '160,1.4', '100,1.6');
    expect(await pairsOf(input, { on: 'price:100,weight:0.5', within: 1 })).toEqual(['1,2,1', '2,3,0.72111']);
  });

  it('takes one place written two ways as one', async () => {
    const input = table('纬度,经度', '10,180', '10,-180', '90,5', '90,-170');
    expect(await pairsOf(input, { within: '0m' })).toEqual(['1,2,0', '3,4,0']);
  });

  it('finds a duplicate with one badly wrong field by votes', async () => {
    const input = table('a,b,c', '1,2,3', '1,2,7', '1,5,9');
    expect(await pairsOf(input, { on: 'a,b,c', within: 0.5, subspace: 1, votes: 2 })).toEqual(['1,2,4']);
  });

  it('compares text without case, width, spaces or punctuation, and never matches blanks', async () => {
    const input = table(
      'n,name',
      '1,ＫＦＣ（深圳 北站）',
      '2,kfc深圳北站',
      '3,',
      '4,',
      '5,...',
      '6,...',
      '7,茶',
      '8,茶',
    );
    expect(await pairsOf(input, { like: 'name=1' })).toEqual(['1,2,0', '7,8,0']);
  });

  it('links two sources whose columns differ, and numbers each from 1', async () => {
    const options = {
      on: 'v',
      within: 1,
      with: table('n;值', 'x;9', 'y;1,5', 'z;9'),
      map: { 'with.v': '值' },
    };
    expect(await pairsOf(column(1, 1, 5), options)).toEqual(['1,2,0.5', '2,2,0.5']);
  });

  it.each([
    ['no header', ['1,1', '1,2'], '1,2'],
    ['a header whose names hold digits', ['x1,x2', '1,1', '1,2'], '1,2'],
    ['years for names', ['2019,2020', '1,1', '1,2'], '2019,2020'],
    ['a title and empty rows', ['Export', '', 'A;B', '1;1', '', '1;2'], 'a,b'],
  ])('reads a file with %s', async (_, lines, on) => {
    expect(await pairsOf(table(...lines), { on, within: 1 })).toEqual(['1,2,1']);
  });

  it('works on arrays in memory', async () => {
    const { rows } = await collect(dedupe([[0, 0], [9, 9], Float64Array.of(3, 4)], { within: 5 }));
    expect(rows).toEqual([{ a: 1, b: 3, distance: 5 }]);
  });

  it('refuses more than --max-pairs, and gives all of exactly so many', async () => {
    const input = column(...Array.from({ length: 300 }, (_, at) => at % 7));
    const options = { on: 'v', within: 10 };
    expect(new Set(await pairsOf(input, { ...options, maxPairs: 44_850 })).size).toBe(44_850);
    await expect(pairsOf(input, { ...options, maxPairs: 44_849 })).rejects.toThrow(
      /--emit clusters.*--max-pairs/,
    );
  });
});

describe('clusters', () => {
  it.each([
    [0, 0.8, 1.6],
    [0, 1.6, 0.8],
    [1.6, 0, 0.8],
    [0.8, 1.6, 0],
  ])('makes one of %s, %s and %s', async (...values) => {
    const { lines, summary } = await written(column(...values), { on: 'v', within: 1, emit: 'clusters' });
    expect(lines).toEqual(['v,cluster', ...values.map((value) => `${value},1`)]);
    expect(summary.notes).toEqual([]);
  });

  it('warns when a chain has made a cluster wide', async () => {
    const { summary } = await written(column(50, 2, 0, 1, 3, 4, 5), { on: 'v', within: 1, emit: 'clusters' });
    expect(summary.notes).toEqual([expect.stringMatching(/Cluster 2 has 6 rows, two of them 5 apart/)]);
  });

  it('passes rejected rows through, each alone, and leaves values as they are', async () => {
    const rows = [
      '007,1.50,"a,b"',
      '008,1.5,x',
      '009,,y',
      '010,NULL,y',
      '011,abc,-1e-3',
      '012,7',
      '013,"7",z,extra',
      '014,1e200,',
    ];
    const [input, rejects] = [table('id,v,cluster', ...rows), newPath('rejects.csv')];
    const { lines, summary } = await written(input, { on: 'v', within: 0, emit: 'clusters', rejects });
    expect(lines).toEqual([
      ...[
        'id,v,cluster_input,cluster',
        '007,1.50,"a,b",1',
        '008,1.5,x,1',
        '009,,y,2',
        '010,NULL,y,3',
        '011,abc,-1e-3,4',
      ],
      ...['012,7,,5', '"013,""7"",z,extra",,,6', '014,1e200,,7'],
    ]);
    expect(summary).toMatchObject({ rows: 8, kept: 3, counts: { clusters: 7, duplicates: 1 } });
    expect(readCsv(rejects).map(({ row, reason }) => `${row} ${reason}`)).toEqual([
      '4 missing_value',
      '5 missing_value',
      '6 bad_number',
      '8 bad_field_count',
      '9 out_of_range',
    ]);
    const unique = await written(input, { on: 'v', within: 0, emit: 'unique' });
    expect(unique.lines.map((line) => line.replace('"', '').slice(0, 3))).toEqual([
      'id,',
      '007',
      '009',
      '010',
      '011',
      '012',
      '013',
      '014',
    ]);
  });

  it('keeps the columns of every file', async () => {
    const inputs = [table('v,note,note', '1,a,b'), table('Extra,V', 'c,5')];
    const { lines } = await written(inputs, { on: 'v', within: 1, emit: 'unique' });
    expect(lines).toEqual(['v,note,note_2,Extra', '1,a,b,', '5,,,c']);
  });

  it('gives objects back with their types', async () => {
    const objects = [{ v: 1, tags: ['a'], note: '' }, {}, { v: 1.2, ok: true }];
    const { rows } = await collect(dedupe(objects, { on: 'v', within: 1, emit: 'clusters' }));
    expect(rows).toEqual(objects.map((object, at) => ({ ...object, cluster: [1, 2, 1][at] })));
  });

  it.each([
    [['Acme Inc,NY', 'ACME inc.,LA', 'Foo,LA'], { like: '1=0.8' }, [1, 1, 2]],
    [['1,Acme,5', '2,Acme,5', '3,Foo,6'], { like: '2=0.8' }, [1, 1, 2]],
    [['1,Acme', '2,Foo,5', '3,Bar,5', '4,Baz,20'], { on: '3', within: 1 }, [1, 2, 2, 3]],
    [['1,Acme,unknown', '2,Foo,5', '3,Bar,5'], { on: '3', within: 1 }, [1, 2, 2]],
    [['id,name', '1,Acme', '2,Acme'], { like: '2=0.8' }, [1, 1]],
    [['id,x', '1,', '2,', '3,', '4,tbd', '5,tbd', '6,1'], { on: 'x', within: 1 }, [1, 2, 3, 4, 5, 6]],
  ])('loses no row of %j', async (lines, options, clusters) => {
    const { rows } = await collect(dedupe(table(...lines), { ...options, emit: 'clusters' }));
    expect(rows.map((row) => row.cluster)).toEqual(clusters);
  });

  it('keeps a key that only late rows of JSON have', async () => {
    const rows = [...Array.from({ length: 40_000 }, (_, v) => ({ v })), { v: -1, late: 'x' }];
    const { lines } = await written(rows, { on: 'v', within: 0, emit: 'unique' });
    expect([lines[0], lines[1], lines.at(-1)]).toEqual(['v,late', '0,', '-1,x']);
  });

  // Done pair by pair, either would outlast the test by hours.
  it.each([
    ['identical rows', 500_000, () => 5],
    ['different rows that are all near', 200_000, (at) => at / 1e6],
  ])(
    'makes one cluster of very many %s, and refuses to list their pairs (long)',
    async (_, length, valueAt) => {
      const input = fileWith(`v\n${Array.from({ length }, (_, at) => valueAt(at)).join('\n')}`);
      const { summary, lines } = await written(input, { on: 'v', within: 1, emit: 'unique' });
      expect([lines.length, summary.counts.largest_cluster]).toEqual([2, length]);
      await expect(dedupe(input, { on: 'v', within: 1, maxPairs: 1e6 })).rejects.toThrow(
        /more than 1,000,000 pairs/,
      );
    },
  );
});

describe('unique', () => {
  it('drops a row only for one that is kept', async () => {
    const { lines, summary } = await written(column(0, 1, 2, 3, 4), { on: 'v', within: 1, emit: 'unique' });
    expect(lines).toEqual(['v', '0', '2', '4']);
    expect(summary).toMatchObject({ counts: { clusters: 3, duplicates: 2, largest_cluster: 2 }, notes: [] });
  });

  it('keeps all of the input under --with, and what is new in the other', async () => {
    const { lines } = await written(column(0, 2), {
      on: 'v',
      within: 1,
      with: column(1, 9, 9),
      emit: 'unique',
    });
    expect(lines).toEqual(['v', '0', '2', '9', '9']);
  });

  it.each([{}, { threads: 1, memory: '4MB' }])(
    'thins a long dense chain, with %j (long)',
    async (resources) => {
      const input = fileWith(`v\n${Array.from({ length: 200_000 }, (_, at) => at).join('\n')}`);
      const { lines } = await written(input, { on: 'v', within: 19_999, emit: 'unique', ...resources });
      expect(lines.slice(1).map(Number)).toEqual(Array.from({ length: 10 }, (_, at) => 20_000 * at));
    },
  );
});

// Done pair by pair, each would outlast the test.
it.each([
  ['one name', () => 'Corner Shop', 1],
  ['one name, and strays', (at) => (at % 100 ? 'Corner Shop' : String.fromCodePoint(0x5000 + at / 100)), 501],
  ['three unlike names', (at) => ['Corner Shop', 'Bakery', '药店'][at % 3], 3],
  ['different names that are all alike', (at) => `Harbour and Lighthouse Trading Company ${at}`, 1],
])('clusters 50,000 places of %s within 10 m (long)', async (_, nameAt, clusters) => {
  const jitter = (at, step) => ((at * step) % 1) * 1e-4;
  const rows = Array.from({ length: 50_000 }, (_, at) => [
    nameAt(at),
    114 + jitter(at, Math.SQRT2),
    22 + jitter(at, Math.PI),
  ]);
  const input = fileWith(`name,lon,lat\n${rows.join('\n')}`);
  for (const rule of [
    { within: '25m', emit: 'clusters' },
    { within: '25m', emit: 'unique' },
    { emit: 'clusters' },
  ])
    expect((await written(input, { ...rule, like: 'name=0.5' })).summary.counts.clusters).toBe(clusters);
});

describe('what matches', () => {
  const NO_IDS = [
    'NULL',
    'Null',
    '(null)',
    'N/A',
    '\\N',
    '-',
    'NaN',
    '000000',
    'unknown',
    '未知',
    '138****5678',
    '1.23E+17',
  ];

  it.each([{ same: 'v' }, { like: 'v=0.5' }, { on: 'v', within: 0 }])(
    'is never a null word, a placeholder, or a masked or rounded id, under %j',
    async (rule) => {
      // As a number, 000000 is 0.
      const values = NO_IDS.filter((value) => !(rule.on && value === '000000'));
      const rows = [...values, ...values].map((value, at) => `r${at},${value}`);
      const { lines } = await written(table('n,v', ...rows), { ...rule, emit: 'unique', rawText: true });
      expect(lines.slice(1)).toEqual(rows);
    },
  );

  it.each([{ same: 'v' }, { like: 'v=1' }, { on: 'v', within: 0 }])(
    'is never an id that a spreadsheet has cut to 15 digits, under %j',
    async (rule) => {
      const input = column('110101199001011000', '110101199001011000', '440301198512123000');
      expect(await pairsOf(input, rule)).toEqual([]);
    },
  );

  it.each([{ same: 'v' }, { like: 'v=1' }])(
    'is Nan, Na, 0 and 70012.0, printed as they came, under %j',
    async (rule) => {
      const input = column('Nan', 'Nan', 'Na', 'Na', '0', '0', '70012.0', '70012');
      expect(await pairsOf(input, { ...rule, id: 'v' })).toEqual([
        'Nan,Nan,0',
        'Na,Na,0',
        '0,0,0',
        '70012.0,70012,0',
      ]);
      expect((await written(input, { ...rule, emit: 'unique' })).lines).toEqual([
        'v',
        'Nan',
        'Na',
        '0',
        '70012.0',
      ]);
    },
  );

  it.each([
    ['Café José', 'Cafe\u0301 Jose', true],
    ['Łódź Straße', 'LODZ STRASSE', true],
    ['İstanbul Işık', 'istanbul isik', true],
    ['Phở Đà Nẵng', 'Pho Da Nang', true],
    ['Οδός', 'ΟΔΟΣ', true],
    ['バス', 'パス', false],
    ['कमल', 'कमाल', false],
  ])('under --like ignores accents, and no other marks: %s and %s', async (a, b, areAlike) => {
    expect(await pairsOf(table('n,v', `1,${a}`, `2,${b}`), { like: 'v=1' })).toHaveLength(Number(areAlike));
  });

  it('is what passes every --like, whichever tells the most', async () => {
    const rows = Array.from({ length: 600 }, (_, at) => `Shop,${String.fromCodePoint(0xac00 + (at >> 1))}`);
    expect(await pairsOf(table('a,b', ...rows), { like: 'a=1,b=1' })).toEqual(
      Array.from({ length: 300 }, (_, at) => `${2 * at + 1},${2 * at + 2},0`),
    );
  });

  it.each([{ within: '25m' }, { on: 'lon,lat', within: 0 }, { on: 'lat:1,lon:1', within: 0.1 }])(
    'is never the position 0,0, under %j',
    async (rule) => {
      const { lines, summary } = await written(table('lon,lat', '0,0', '0.0,0', '0,51', '0,51'), rule);
      expect([lines.slice(1), summary.rejected]).toEqual([['3,4,0'], { zero_position: 2 }]);
    },
  );

  it.each(['pickup_longitude,pickupLat', '起点经度,起点纬度'])('needs a unit between %s', async (on) => {
    await expect(dedupe(table(on, '114,22', '121,31'), { on, within: 25 })).rejects.toThrow(/--within 25m/);
  });
});

it.each([
  [{ within: 25, on: 'lon,lat' }, /no unit.*--on lon,lat --within 25m.*lon:1,lat:1/],
  [{ within: 25, on: '3,2' }, /no unit/],
  [{}, /--on COLUMNS --within/],
  [{ on: 'lon' }, /--within/],
  [{ within: 5 }, /name the columns with --on/],
  [{ within: -1, on: 'lon' }, /0 or more/],
  [{ within: '5kg' }, /25m or 1.5km/],
  [{ within: '5m', on: 'lat,lon' }, /Write --on lon,lat/],
  [{ within: '5m', on: '3,2' }, /swapped.*--on 2,3/],
  [{ within: '5m', on: 'lon' }, /longitude then latitude/],
  [{ within: 1, on: 'lon:0' }, /scale/],
  [{ within: 1, on: 'lno' }, /no column "lno" for --on.*: name, lon, lat/],
  [{ within: 1, on: 'name' }, /bad_number/],
  [{ within: 1, on: 'lon,lat', subspace: 1 }, /go together/],
  [{ within: 1, on: 'lon,lat', subspace: 1, votes: 3 }, /from 1 to 2/],
  [{ like: 'name=80' }, /at most 1/],
  [{ like: 'name' }, /name=0.8/],
])('explains what is wrong with %j', async (options, message) => {
  await expect(dedupe(table('name,lon,lat', 'a,114,22', 'b,114,22'), options)).rejects.toThrow(message);
});
