import { expect, it } from 'vitest';
import { datedPartitions, meets } from '../../dist/formats/spark-table/dates.js';

const day = (text) => 1000 * Date.parse(text);

it.each([
  [['dt=20180901', 'dt=20180902', 'dt=__HIVE_DEFAULT_PARTITION__'], ['dt'], '2018-09-01', '2018-09-02'],
  [['line=2018/ds=2018-09-01', 'line=2019/ds=2018-09-02'], ['ds'], '2018-09-01', '2018-09-02'],
  [['hour=2018090123', 'hour=2018090200'], ['hour'], '2018-09-01', '2018-09-02'],
  [['t=2018-09-01 08%3A00%3A00', 't=2018-09-02 08%3A00%3A00'], ['t'], '2018-09-01', '2018-09-02'],
  [['month=201812', 'month=201901'], ['month'], '2018-12-01', '2019-01-01'],
  [['month=201809/dt=20180901', 'month=201809/dt=20180902'], ['dt'], '2018-09-01', '2018-09-02'],
  [
    ['year=2018/month=9/day=1', 'year=2018/month=9/day=2'],
    ['year', 'month', 'day'],
    '2018-09-01',
    '2018-09-02',
  ],
  [['year=2018/line=1', 'year=2019/line=1'], ['year'], '2018-01-01', '2019-01-01'],
  // Weeks that are named by their first days.
  [['dt=2018-09-01', 'dt=2018-09-08'], ['dt'], '2018-09-01', '2018-09-08'],
])('finds the days of the first of %j, and gives the last no end', (partitions, columns, start, end) => {
  const dated = datedPartitions(partitions);
  const [first, last] = dated.spans.values();
  expect([dated.columns, first, last[1]]).toEqual([columns, [day(start), day(end)], Infinity]);
});

it.each([
  [[]],
  [['line=2018', 'line=2019']],
  [['gate=20181399']],
  [['day=1/month=9']],
  [['week=201801', 'week=201802']],
  [['load_dt=20180901/dt=20180901', 'load_dt=20180909/dt=20180901']],
])('finds no date to go by in %j', (partitions) => {
  expect(datedPartitions(partitions)).toBeUndefined();
});

it('keeps the day on either side of a period, which may hold some of its rows', () => {
  const period = [day('2018-09-05'), day('2018-09-07')];
  const kept = [3, 4, 5, 6, 7, 8].filter((date) =>
    meets([day(`2018-09-0${date}`), day(`2018-09-0${date + 1}`)], period),
  );
  expect(kept).toEqual([4, 5, 6, 7]);
});
