import { LAT_NAMES, LON_NAMES, X_NAMES, Y_NAMES } from '../../../table/heading/position-names.js';
import type { Role, TableSpec } from '../../../table/spec.js';
import { GTFS_REALTIME } from './formats/gtfs-realtime.js';
import { PORTO } from './formats/porto.js';
import { XML } from './formats/xml.js';
import { LAYOUTS } from './layouts.js';

const DATES = ['date', 'gps_date', '日期', '定位日期'];
const SPEED_SUFFIXES = ['', 'kmh', 'km/h', 'kph', 'mph', 'mi/h', 'kts', 'ms', 'mps', 'm/s', 'knots'];

const MOVERS =
  `vehicle veh car taxi cab bus truck van tram train bike scooter vessel ship boat aircraft flight drone
  device tracker terminal unit asset agent object person courier rider animal`.split(/\s+/);
const ID_SUFFIXES = ['id', 'no', 'number', 'code', 'ref', 'name'];

const COMMON: Record<string, Role> = {
  vehicle: {
    names: [
      ...[
        'vehicle',
        'vehicle_id',
        'vehicle_no',
        'vehicle_num',
        'veh_id',
        'vid',
        'taxi_id',
        'car_id',
        'car_no',
      ],
      ...[
        'bus_id',
        'cab_id',
        'mmsi',
        'plate',
        '车辆编号',
        '车辆id',
        '车辆标识',
        '车牌号',
        '车牌号码',
        '车牌',
        '车号',
        '车辆',
      ],
      ...[
        'device_id',
        '设备号',
        '终端号',
        'trajectory_id',
        'traj_id',
        'track_id',
        'driver_id',
        '司机id',
        'user_id',
      ],
      ...ID_SUFFIXES.flatMap((suffix) => MOVERS.map((mover) => mover + suffix)),
      ...['imei', 'icao24', 'license_plate', 'licence_plate', 'plate_no', 'plate_number', 'vin'],
      ...['individual-local-identifier', '设备编号', '设备id', '终端编号', '终端id', '用户id', '船名'],
      ...['uid', 'taxi', 'car', 'id', 'device', 'bus', 'truck', 'vessel', 'ship', 'callsign'],
    ],
    id: true,
    sought: true,
    optional: true,
  },
  time: {
    names: [
      ...[
        'gps_time',
        'ais_pos_timestamp',
        'base_date_time',
        'timestep_time',
        'tmstmp',
        '定位时间',
        'gps时间',
        '采集时间',
      ],
      ...['time', 'timestamp', 'datetime', 'recorded_at', '时间', '时间戳', 'stime', 'ts', 't', ...DATES],
    ],
    time: 'orSeconds',
  },
  speed: {
    names: [
      ...['speed', '速度', '车速', 'gps_speed', 'velocity', 'spd'].flatMap((name) =>
        SPEED_SUFFIXES.flatMap((unit) => [name + unit, `${name}(${unit})`, `${name}[${unit}]`]),
      ),
      ...['vehicle_speed', 'gps速度', '瞬时速度', 'sog'],
    ],
    optional: true,
    number: true,
  },
  date: { names: DATES, optional: true },
};

const x: Role = { names: [...X_NAMES, 'vehicle_x'], number: true };
const y: Role = { names: [...Y_NAMES, 'vehicle_y'], number: true };

export const FIXES: TableSpec = {
  shapes: [
    {
      name: 'degrees',
      roles: { ...COMMON, lon: { names: LON_NAMES, number: true }, lat: { names: LAT_NAMES, number: true } },
    },
    { name: 'plane', roles: { ...COMMON, x, y } },
    {
      name: 'point',
      roles: { ...COMMON, point: { names: ['point', 'wkt', 'geometry', 'geom'] } },
      lastResort: true,
    },
    { name: 'road', roles: { ...COMMON, x }, layoutOnly: true },
  ],
  layouts: LAYOUTS,
  converters: [XML, GTFS_REALTIME, PORTO],
  jsonPaths: ['$.fixes.*', '$.bustime-response.vehicle.*'],
  // GeoLife keeps its modes of transport beside the traces.
  passOver: /(^|[\\/])labels\.txt$/,
};

/** Each shape's roles for the two coordinates. */
export const POSITION_ROLES: Record<string, [x: string, y: string]> = {
  degrees: ['lon', 'lat'],
  plane: ['x', 'y'],
  point: ['point', 'point'],
  road: ['x', 'x'],
};
