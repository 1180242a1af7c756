import type { Layout } from '../../../table/spec.js';
import type { SPEED_UNITS } from '../../../command/units.js';

export interface TraceLayout extends Layout {
  /** Its `x` and `y` are known to be metres. */
  readonly planar?: boolean;
  readonly speedUnit?: keyof typeof SPEED_UNITS;
  /** Its `POINT`s have the latitude first. */
  readonly latitudeFirst?: boolean;
  /** The zone of its times, which do not say so. */
  readonly zone?: string;
  /** The coordinate system of its positions, if that is not WGS 84. */
  readonly crs?: string;
  /** The names of the column that has the ids of its own trips. */
  readonly trips?: readonly string[];
  /** A header that has all of these folded names shows it, whatever else that has. */
  readonly names?: readonly RegExp[];
}

export const LAYOUTS: Readonly<Record<string, TraceLayout>> = {
  cologne: {
    shape: 'plane',
    columns: ['time', 'vehicle', 'x', 'y', 'speed'],
    map: { time: 1, vehicle: 2, x: 3, y: 4, speed: 5 },
    planar: true,
    speedUnit: 'm/s',
  },
  tdrive: {
    shape: 'degrees',
    firstRow: /^\d+,\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,11[5-7]\.\d+,(39|4[01])\.\d+$/,
    columns: ['vehicle', 'time', 'lon', 'lat'],
    map: { vehicle: 1, time: 2, lon: 3, lat: 4 },
  },
  cabspotting: {
    shape: 'degrees',
    firstRow: /^3\d\.\d+,-12\d\.\d+,[01],\d{10}$/,
    columns: ['lat', 'lon', 'occupied', 'time'],
    map: { lat: 1, lon: 2, time: 4 },
  },
  roma: {
    shape: 'point',
    firstRow: /^\d+,\d{4}-\d\d-\d\d [\d:.]+\+01,POINT\(4[12]\.\d+ 1[12]\.\d+\)$/,
    columns: ['vehicle', 'time', 'point'],
    map: { vehicle: 1, time: 2, point: 3 },
    latitudeFirst: true,
  },
  shanghai: {
    shape: 'degrees',
    firstRow: /^\d+,2007-\d\d-\d\d \d\d:\d\d:\d\d,12[01]\.\d+,3[01]\.\d+,\d+,\d+,\d$/,
    columns: ['vehicle', 'time', 'lon', 'lat', 'speed', 'heading', 'occupied'],
    map: { vehicle: 1, time: 2, lon: 3, lat: 4, speed: 5 },
    speedUnit: 'km/h',
  },
  shenzhen: {
    shape: 'degrees',
    firstRow: /^\d+,(\d{4}\D\d\d?\D\d\d? )?\d\d?:\d\d:\d\d,11[34]\.\d+,22\.\d+,[01],\d+,?$/,
    names: [/^vehiclenum$/, /^openstatus$/],
    columns: ['VehicleNum', 'Stime', 'Lng', 'Lat', 'OpenStatus', 'Speed'],
    map: { vehicle: 1, time: 2, lon: 3, lat: 4, speed: 6 },
    speedUnit: 'km/h',
  },
  didi: {
    shape: 'degrees',
    firstRow: /^[^,]{32},[^,]{32},1\d{9},1[0-2]\d\.\d+,[1-4]\d\.\d+,?$/,
    names: [/^(driverid|司机id)$/, /^(orderid|订单id)$/],
    columns: ['driver_id', 'order_id', 'time', 'lon', 'lat'],
    map: { vehicle: 1, time: 3, lon: 4, lat: 5 },
    crs: 'gcj02',
    trips: ['order_id', '订单id'],
  },
  // As `formats/porto.ts` writes it.
  porto: {
    shape: 'degrees',
    firstRow: /^TAXI_ID,polyline_time,/,
    map: { vehicle: 'TAXI_ID', time: 'polyline_time', lon: 'lon', lat: 'lat' },
    trips: ['TRIP_ID'],
  },
  geolife: {
    shape: 'degrees',
    firstRow: /^-?[\d.]+,-?[\d.]+,0,-?[\d.]+,\d{5}[\d.]*,\d{4}-\d\d-\d\d,\d\d:\d\d:\d\d$/,
    title: /^0\W2\W255\W/,
    columns: ['lat', 'lon', 'unused', 'altitude_ft', 'day_number', 'date', 'time'],
    map: { lat: 1, lon: 2, date: 6, time: 7 },
    zone: 'UTC',
  },
  cta: { shape: 'degrees', map: { vehicle: 'vid', time: 'tmstmp', lat: 'lat', lon: 'lon' } },
  creteil: {
    shape: 'plane',
    map: {
      time: 'timestep_time',
      vehicle: 'vehicle_id',
      x: 'vehicle_x',
      y: 'vehicle_y',
      speed: 'vehicle_speed',
    },
    planar: true,
    speedUnit: 'm/s',
  },
  madrid: {
    shape: 'road',
    columns: ['time', 'vehicle', 'x', 'lane', 'speed'],
    map: { time: 1, vehicle: 2, x: 3, speed: 5 },
    planar: true,
  },
};
