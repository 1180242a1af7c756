// Usual header names for positions, the most specific first.

/** Each name with the units and hemispheres that headers add, as in `Longitude (°W)`. */
const withUnits = (names: string[], hemispheres: string[]): string[] =>
  names.flatMap((name) => [
    ...['deg', 'dd', 'dms'].map((unit) => name + unit),
    ...['°', '度', 'deg', 'degrees', ...hemispheres.flatMap((side) => [side, `°${side}`])].map(
      (unit) => `${name}(${unit})`,
    ),
  ]);

export const LON_NAMES = [
  ...['lon', 'longitude', 'lng', 'long', 'gps_lon', 'gps_lng', 'gps_longitude', 'location-long'],
  ...['经度', 'gps经度', '东经', '西经', 'jd'],
  ...withUnits(['lon', 'longitude', 'long', '经度'], ['e', 'w']),
];

export const LAT_NAMES = [
  ...['lat', 'latitude', 'gps_lat', 'gps_latitude', 'location-lat'],
  ...['纬度', 'gps纬度', '北纬', '南纬', 'wd'],
  ...withUnits(['lat', 'latitude', '纬度'], ['n', 's']),
];

export const X_NAMES = [
  'x',
  'x_m',
  'x_coordinate',
  'x_coordinates',
  'x_coord',
  'pos_x',
  'easting',
  'x坐标',
  '横坐标',
];
export const Y_NAMES = [
  'y',
  'y_m',
  'y_coordinate',
  'y_coordinates',
  'y_coord',
  'pos_y',
  'northing',
  'y坐标',
  '纵坐标',
];
