import { metroFlows, metroTrips } from 'citytrace';
import { describe, expect, it } from 'vitest';
import { fileWith } from '../support/files.js';
import { collect } from '../support/jobs.js';

describe.each([true, false])('with the layout named: %s', (named) => {
  it('hangzhou counts single-journey tickets in flows only', async () => {
    const path = fileWith(`time,lineID,stationID,deviceID,status,userID,payType
2019-01-01 08:00:00,B,27,1354,1,Bp,1
2019-01-01 08:01:00,B,27,1354,1,Dt,3
2019-01-01 08:20:00,C,5,200,0,Bp,1
2019-01-01 08:31:00,C,5,200,0,Dt,3
`);
    const options = { layout: named ? 'hangzhou' : undefined };
    expect(await collect(metroTrips(path, options))).toMatchObject({
      rows: [{ card: 'Bp', origin: '27', destination: '5' }],
      summary: { rejected: { single_journey: 2 } },
    });
    expect((await collect(metroFlows(path, options))).rows).toMatchObject([{ trips: 2, median_minutes: 25 }]);
  });

  it('shanghai tells entries by their price, and drops the line from a station', async () => {
    const path = fileWith(`602141128,2015-04-01,07:51:08,1号线莘庄,地铁,0.00,非优惠
602141128,2015-04-01,08:30:00,11号线徐家汇,地铁,4.00,非优惠
602141128,2015-04-01,09:00:00,71路,公交,0.00,优惠
602141128,2015-04-01,18:00:00,9号线徐家汇,地铁,0,非优惠
602141128,2015-04-01,18:40:00,5号线莘庄,地铁,3.60,优惠
`);
    expect(await collect(metroTrips(path, { layout: named ? 'shanghai' : undefined }))).toMatchObject({
      rows: [
        { origin: '莘庄', destination: '徐家汇', entered: '2015-04-01T07:51:08' },
        { origin: '徐家汇', destination: '莘庄' },
      ],
      summary: { rows: 5, rejected: { not_metro: 1 } },
    });
  });

  it('shenzhen takes the time of the tap, not of the settlement', async () => {
    const path = fileWith(
      'close_date,card_no,deal_date,deal_type,station\n2018-09-02,A,2018-09-01 08:00,地铁入站,X\n2018-09-02,A,2018-09-01 08:30,地铁出站,Y\n',
    );
    expect((await collect(metroTrips(path, { layout: named ? 'shenzhen' : undefined }))).rows).toMatchObject([
      { day: '2018-09-01' },
    ]);
  });
});

it('applies the same rules to an export with one row a trip', async () => {
  const path = fileWith(`卡号,进站时间,进站站点,出站时间,出站站点
A,2018/9/1 8:00,罗湖站,2018/9/1 8:30,老街
A,2018/9/1 8:00,罗湖,2018/9/1 8:30,老街
A,2018/9/1 9:00,老街,,
A,2018/9/1 11:00,老街,2018/9/1 10:00,罗湖
A,2018/9/1 12:00,老街,2018/9/1 12:10,老街站
`);
  expect(await collect(metroTrips(path))).toMatchObject({
    rows: [{ origin: '罗湖', destination: '老街' }],
    summary: { kept: 1, rejected: { duplicate: 1, unpaired: 1, exit_before_entry: 1, same_station: 1 } },
  });
});

it('puts an exit after midnight on the day after its date', async () => {
  const { rows } = await collect(
    metroTrips(fileWith('card,date,origin,destination,entered,exited\nA,2018-09-01,X,Y,23:50,00:20\n')),
  );
  expect(rows).toMatchObject([{ day: '2018-09-01', exited: '2018-09-02T00:20:00' }]);
});

it("takes the time from its own column in a file that has Shenzhen's other names", async () => {
  const taps = fileWith(
    'card_no,deal_date,deal_time,deal_type,equ_no,station\nA,2018-09-01,08:00:00,地铁入站,1,X\nA,2018-09-01,08:20:00,地铁出站,2,Y\n',
  );
  expect((await collect(metroTrips(taps))).rows).toMatchObject([{ entered: '2018-09-01T08:00:00' }]);
});
