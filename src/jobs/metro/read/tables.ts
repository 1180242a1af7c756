import type { Role, TableSpec } from '../../../table/spec.js';
import { LAYOUTS } from './layouts.js';

const card: Role = {
  names: [
    ...['card', 'card_no', 'card_id', 'card_number', '卡号', '交通卡号', '卡片编号', '逻辑卡号', '票卡号'],
    ...['passenger_id', 'user_id', '乘客编号', '用户id', 'id'],
  ],
  id: true,
};

const STATION_NAMES = ['station', 'station_name', '站点', '站名', '站点名称', '车站', '车站名称'];
const DATES = ['deal_date', 'tap_date', 'trade_date', '交易日期', '刷卡日期', 'date', '日期'];

export const CARD_LIST: TableSpec = {
  prefix: 'card',
  orLines: 'values',
  shapes: [{ name: 'cards', roles: { card } }],
};

export const TAPS: TableSpec = {
  layouts: LAYOUTS,
  shapes: [
    {
      name: 'trips',
      roles: {
        card,
        origin: {
          names: [
            'origin',
            'origin_station',
            'entry_station',
            'in_station',
            '进站站点',
            '进站车站',
            '起点站',
            '起点',
          ],
        },
        destination: {
          names: [
            'destination',
            'destination_station',
            'exit_station',
            'out_station',
            '出站站点',
            '出站车站',
            '终点站',
            '终点',
          ],
        },
        entered: { names: ['entered', 'entry_time', 'in_time', '进站时间', '入站时间'], time: true },
        exited: { names: ['exited', 'exit_time', 'out_time', '出站时间'], time: true },
        inferred: { names: [], optional: true },
        date: { names: ['entry_date', 'in_date', '进站日期', '入站日期', ...DATES], optional: true },
        exit_date: { names: ['out_date', '出站日期'], optional: true },
      },
    },
    {
      name: 'taps',
      roles: {
        card,
        time: {
          names: [
            ...['deal_time', 'tap_time', 'trade_time', '交易时间', '刷卡时间', '检票时间', '交易日期时间'],
            ...['time', 'datetime', 'timestamp', '时间', ...DATES],
          ],
          time: true,
        },
        station: {
          names: [...STATION_NAMES, '检票站点', '线路站点', 'station_id', 'stop'],
        },
        type: {
          names: [
            'deal_type',
            'tap_type',
            'trade_type',
            '交易类型',
            '刷卡类型',
            '检票类型',
            '进出站类型',
            '进出站标志',
            '进出站标识',
            '进出站',
            'type',
            '类型',
            'direction',
          ],
        },
        date: { names: DATES, optional: true },
        // Only layouts give these two a meaning.
        price: { names: [], optional: true },
        pay_type: { names: [], optional: true },
      },
    },
  ],
};

export const STATIONS: TableSpec = {
  prefix: 'stations',
  orLines: 'values',
  jsonPaths: ['$.l.*.st.*', '$.stations.*'],
  shapes: [
    {
      name: 'stations',
      roles: {
        station: {
          names: [...STATION_NAMES, 'name', '名称', 'n'],
        },
        alias: { names: ['alias', 'aliases', '别名'], optional: true },
        line: { names: ['line', 'line_name', '线路'], optional: true },
        lon: { names: ['lon', 'lng', 'longitude', '经度'], optional: true },
        lat: { names: ['lat', 'latitude', '纬度'], optional: true },
        /** Both in one cell, as `lon,lat`. */
        position: { names: ['sl', 'lnglat', '经纬度'], optional: true },
      },
    },
  ],
  layouts: {
    // Shenzhen Metro's list has no header: line number, line, position, station, code.
    szmc: { shape: 'stations', map: { station: 4, line: 2 }, firstRow: /^\d+,[^,]*线[^,]*,\d+,[^,]+,\d+,*$/ },
  },
};

export const ENTRY_WORDS = [
  '地铁入站',
  '地铁进站',
  '进站',
  '入站',
  'entry',
  'enter',
  'in',
  'tap_in',
  'check_in',
];
export const EXIT_WORDS = ['地铁出站', '出站', 'exit', 'out', 'tap_out', 'check_out'];
/** Types that are known not to be metro taps, so that nobody need be asked about them. */
export const OTHER_WORDS = /巴士|公交|出租|轮渡|充值|消费|bus|taxi|ferry|top.?up|recharge|purchase/i;
