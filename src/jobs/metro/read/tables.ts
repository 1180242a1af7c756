import { foldName } from '../../../columns/spelling.js';
import type { Role, TableSpec } from '../../../table/spec.js';
import { LAYOUTS } from './layouts.js';

const card: Role = {
  names: [
    ...['card', 'card_no', 'card_id', 'card_number', '卡号', '交通卡号', '卡片编号', '逻辑卡号', '票卡号'],
    ...['crd_num', 'passenger_id', 'user_id', '乘客编号', '用户id', 'id'],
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

const TIMES = [
  'deal_time',
  'tap_time',
  'trade_time',
  '交易时间',
  '刷卡时间',
  '检票时间',
  '交易日期时间',
  'time',
  'datetime',
  'timestamp',
  '时间',
  ...DATES,
];
const STOPS = [...STATION_NAMES, '检票站点', '线路站点', 'station_id', 'stop'];

const origin: Role = {
  names: [
    ...['origin', 'origin_station', 'entry_station', 'in_station', '进站站点', '进站车站', '起点站', '起点'],
    ...['boarding_stop_stn', 'boarding_stop', 'origin_stop', 'from_stop', '上车站点', '上车站'],
  ],
};
const destination: Role = {
  names: [
    ...[
      'destination',
      'destination_station',
      'exit_station',
      'out_station',
      '出站站点',
      '出站车站',
      '终点站',
      '终点',
    ],
    ...['alighting_stop_stn', 'alighting_stop', 'destination_stop', 'to_stop', '下车站点', '下车站'],
  ],
};
const entered: Role = {
  names: [
    'entered',
    'entry_time',
    'in_time',
    '进站时间',
    '入站时间',
    'ride_start_time',
    'boarding_time',
    '上车时间',
    'start_time',
    'start',
    '开始时间',
  ],
  time: true,
};
/** Where no column is the time of exit, any time is that of the entry. */
const began: Role = { ...entered, names: [...entered.names, ...TIMES] };
const date: Role = {
  names: ['entry_date', 'in_date', '进站日期', '入站日期', 'ride_start_date', 'start_date', ...DATES],
  optional: true,
};

const withUnits = (names: string[], units: string[]): string[] =>
  names.flatMap((name) => [name, ...units.flatMap((unit) => [name + unit, `${name}(${unit})`])]);
const duration: Role = {
  names: [
    ...withUnits(
      ['duration', 'ride_time', 'ride_duration', 'travel_time', 'trip_duration'],
      ['ms', 's', 'm', 'sec', 'secs', 'seconds', 'min', 'mins', 'minutes', 'h', 'hours'],
    ),
    ...withUnits(
      ['时长', '乘车时长', '行程时长', '行程时间', '耗时'],
      ['秒', '分', '分钟', '小时', 's', 'min'],
    ),
  ],
  number: true,
};

const SERVICE: Record<string, Role> = {
  mode: { names: ['travel_mode', 'transport_mode', 'mode', '交通方式', '出行方式'], optional: true },
  route: {
    names: [
      'route',
      'route_id',
      'route_no',
      'bus_route',
      'srvc_number',
      'service',
      '公交线路',
      '线路号',
      '线路',
      '线路名称',
      'line',
    ],
    optional: true,
  },
};

export const TAPS: TableSpec = {
  layouts: LAYOUTS,
  shapes: [
    {
      name: 'trips',
      roles: {
        card,
        origin,
        destination,
        entered,
        exited: {
          names: [
            'exited',
            'exit_time',
            'out_time',
            '出站时间',
            'alighting_time',
            '下车时间',
            'end_time',
            'end',
            '结束时间',
          ],
          time: true,
        },
        inferred: { names: [], optional: true },
        date,
        exit_date: { names: ['out_date', '出站日期'], optional: true },
        ...SERVICE,
      },
    },
    {
      name: 'taps',
      roles: {
        card,
        time: { names: TIMES, time: true },
        station: { names: STOPS },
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
        ...SERVICE,
      },
    },
    {
      name: 'rides',
      roles: { card, origin, destination, entered: began, duration, date, ...SERVICE },
      lastResort: true,
    },
  ],
};

/** It also takes a table of boardings alone. */
export const RIDES: TableSpec = {
  ...TAPS,
  shapes: [
    ...TAPS.shapes,
    {
      name: 'boardings',
      roles: {
        card,
        origin: { names: [...origin.names, ...STOPS, 'stop_id', 'stop_name'] },
        entered: began,
        destination: { ...destination, optional: true },
        date,
        ...SERVICE,
      },
      lastResort: true,
    },
  ],
};

/** Whether the column's name says that rides begin there, which `station` does not. */
export const isOriginName = (name: string): boolean =>
  origin.names.some((one) => foldName(one) === foldName(name));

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
        line: { names: ['line', 'line_name', '线路', 'r'], optional: true },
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
/** Those of them that are rides. */
export const RIDE_WORDS = /巴士|公交|轮渡|bus|ferry/i;
