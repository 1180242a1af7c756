import type { Layout } from '../../../table/spec.js';
import type { MetroOptions } from '../specs.js';

export interface MetroLayout extends Layout {
  /** Type words that this layout adds. */
  readonly entry?: string;
  readonly exit?: string;
  /** The type of all metro rows, where only the `price` tells an entry (0) from an exit. */
  readonly pricedType?: string;
  /** The `pay_type` of tickets whose id names one journey, not a person. */
  readonly singleJourney?: number;
  /** What stands before a station's name. */
  readonly stationPrefix?: RegExp;
  /** The part of a gate's name that is its station's code. */
  readonly stationOfGate?: RegExp;
  /** A bus's row has its route in place of a station. */
  readonly hasRouteForStop?: boolean;
}

export const LAYOUTS: Readonly<Record<string, MetroLayout>> = {
  shenzhen: {
    shape: 'taps',
    map: { card: 'card_no', time: 'deal_date', type: 'deal_type', station: 'station' },
    firstRow:
      /^(?!.*_time\b)(?=.*\bcard_no\b)(?=.*\bdeal_date\b)(?=.*\bdeal_type\b)(?=.*\bequ_no\b)(.*,)?station(,|$)/i,
    stationOfGate: /^\d{6}(?=\d{3}$)/,
    hasRouteForStop: true,
  },
  hangzhou: {
    shape: 'taps',
    firstRow: /^(?=.*\bstation_?id\b)(?=.*\bstatus\b)(?=.*\buser_?id\b)(?=.*\bpay_?type\b)/i,
    map: { card: 'userID', time: 'time', type: 'status', station: 'stationID', pay_type: 'payType' },
    entry: '1',
    exit: '0',
    singleJourney: 3,
  },
  shanghai: {
    shape: 'taps',
    firstRow: /^\d+,[\d/-]{8,10},[\d:]{4,8},[^,]*,(地铁|公交|出租|轮渡|P\+R停车场),[\d.]+,非?优惠$/,
    map: { card: 1, date: 2, time: 3, station: 4, type: 5, price: 6 },
    pricedType: '地铁',
    stationPrefix: /^(\d+号线|浦江线)/,
    hasRouteForStop: true,
  },
} satisfies Record<NonNullable<MetroOptions['layout']>, MetroLayout>;
