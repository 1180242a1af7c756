import { LAT_NAMES, LON_NAMES, X_NAMES, Y_NAMES } from '../../../table/heading/position-names.js';
import type { Layout, Role, Shape, TableSpec } from '../../../table/spec.js';

const words = (text: string): string[] => text.split(' ');
const optional = (names: string): Role => ({ names: words(names), optional: true });

const CAMERA_NAMES =
  'camera camera_id camera_no cam_id kkbh 卡口编号 卡口id kkmc 卡口名称 卡口 checkpoint checkpoint_id device_id sbbh 设备编号 点位编号 点位 i_id site_id site cam';
const DATES = 'date 日期 过车日期';

const COMMON: Record<string, Role> = {
  plate: {
    names: words(
      'plate hang_id plate_no plate_number license_plate licence_plate number_plate hphm hp 号牌号码 车牌号码 车牌号 车牌 号牌 car_no vrm registration',
    ),
    id: 'orNone',
  },
  time: {
    names: words(
      `gcsj jgsj 过车时间 经过时间 抓拍时间 通过时间 pass_time capture_time read_time time timestamp datetime 时间 ts ${DATES}`,
    ),
    time: 'orSeconds',
  },
  date: optional(DATES),
  read: optional('read read_id gcxh 过车序号 记录编号 record_id 序号 id'),
  direction: optional('direction dir fxlx 方向类型 行驶方向 方向'),
  plate_type: optional(
    'plate_type hpzl 号牌种类 车牌类型 号牌类型 plate_colour plate_color 车牌颜色 号牌颜色',
  ),
  make: optional('make clppxh clpp 车辆品牌型号 车辆品牌 品牌 brand'),
  colour: optional('colour color csys 车身颜色 vehicle_colour vehicle_color 颜色'),
  confidence: optional('confidence 置信度 可信度'),
};

const number = (names: string[]): Role => ({ names, number: true });
const DEGREES = { lon: number(LON_NAMES), lat: number(LAT_NAMES) };
const PLANE = { x: number(X_NAMES), y: number(Y_NAMES) };

const NEEDED_CAMERA: Role = { names: words(CAMERA_NAMES), id: true };
const AT_CAMERAS: Shape = { name: 'camera', roles: { ...COMMON, camera: NEEDED_CAMERA } };
const atPositions = (camera: Role): Shape[] => [
  { name: 'degrees', roles: { ...COMMON, camera, ...DEGREES } },
  { name: 'plane', roles: { ...COMMON, camera, ...PLANE } },
];

export const LAYOUTS: Record<string, Layout> = {
  paper: {
    shape: 'plane',
    firstRow: /^id,registId,hangId,x,y,dir,time$/i,
    columns: words('id registId hangId x y dir time'),
    map: { read: 1, plate: 3, x: 4, y: 5, direction: 6, time: 7 },
  },
  checkpoint: {
    shape: 'camera',
    // An export from SQL names a column by its expression, such as TO_CHAR(GCSJ,…).
    firstRow: /^(?=.*[(|])[^,]*GCXH[^,]*,XZQHMC,KKMC,FXLX,.*GCSJ.*,HPZL,.*HP.*,CLPPXH$/i,
    columns: words('GCXH XZQHMC KKMC FXLX GCSJ HPZL HP CLPPXH'),
    map: { read: 1, camera: 3, direction: 4, time: 5, plate_type: 6, plate: 7, make: 8 },
  },
};

/** Given a cameras file, the positions are its own. */
export const readsSpec = (byCamera: boolean, needsCamera = false): TableSpec => ({
  shapes: [
    ...(byCamera
      ? []
      : atPositions(needsCamera ? NEEDED_CAMERA : { ...optional(CAMERA_NAMES), id: 'orEmpty' })),
    AT_CAMERAS,
  ],
  layouts: LAYOUTS,
});

const camera: Role = { names: words(`${CAMERA_NAMES} id 编号 name 名称`), id: 'orNone' };

export const CAMERAS: TableSpec = {
  prefix: 'cameras',
  shapes: [
    { name: 'degrees', roles: { camera, ...DEGREES } },
    { name: 'plane', roles: { camera, ...PLANE } },
  ],
};

export const SECTIONS: TableSpec = {
  prefix: 'sections',
  shapes: [
    {
      name: 'sections',
      roles: {
        from: { names: words('from from_camera origin 起点 起点卡口'), id: true },
        to: { names: words('to to_camera destination 终点 终点卡口'), id: true },
        min_seconds: number(words('min_seconds seconds 最短时间')),
      },
    },
  ],
};

/** The roles of the two coordinates, for the shapes that have them. */
export const POSITION_ROLES: Record<string, [string, string] | undefined> = {
  degrees: ['lon', 'lat'],
  plane: ['x', 'y'],
};
