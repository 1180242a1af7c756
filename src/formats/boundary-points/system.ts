import { inputError } from '../../errors.js';
import type { Crs } from '../../geo/crs-plain.js';
import { crsOfCode } from '../../geo/crs.js';
import type { Point } from '../../geo/curves.js';
import {
  codeOfZone,
  meridianOf,
  zoneAt,
  type ZoneDatum,
  zoneNumbered,
  type ZoneSystem,
} from '../../geo/gauss-kruger.js';

// The coordinate system, as the lines under [属性描述] give it.

/** A town's own grid, such as 广州2000, matches none. */
const DATUMS: [ZoneDatum, written: string, spellings: RegExp][] = [
  ['CGCS2000', '2000国家大地坐标系', /^(CGCS|国家(大地)?)?2000(?!.*(独立|地方|城市))/i],
  ["Xi'an 1980", '1980西安坐标系', /^(西安|xi'?an|国家)?(19)?80(?!.*(独立|地方|城市))/i],
  ['Beijing 1954', '1954北京坐标系', /^(北京|beijing|国家)?(19)?54(?!.*(独立|地方|城市))/i],
];

export const linesOfSystem = ({ datum, width, number }: ZoneSystem): string[] => [
  `坐标系=${DATUMS.find(([name]) => name === datum)![1]}`,
  `几度分带=${width}`,
  '投影类型=高斯克吕格',
  '计量单位=米',
  `带号=${number}`,
];

/** Undefined unless the lines and the first point together name one of the national zones. */
export function systemStated(
  name: string,
  stated: ReadonlyMap<string, string>,
  first: Point,
): Crs | undefined {
  const numberOf = (...keys: string[]): number =>
    parseFloat(keys.map((key) => stated.get(key)).find(Boolean)!);
  const [number, width] = [numberOf('带号'), numberOf('几度分带', '分带')];
  const inEastings = zoneAt(...first);
  if (inEastings && number > 0 && number !== inEastings.number)
    throw inputError(
      `${name}: it says 带号=${number}, but its eastings begin with ${inEastings.number}. Correct whichever is wrong.`,
    );
  const zone = inEastings ?? zoneNumbered(number);
  const datum = DATUMS.find(([, , spellings]) => spellings.test(stated.get('坐标系') ?? ''))?.[0];
  if (!zone || !datum) return undefined;
  if (width > 0 && width !== zone.width)
    throw inputError(
      `${name}: it says 几度分带=${width}, but zone ${zone.number} is one of ${zone.width}°. Correct whichever is wrong.`,
    );
  const meridian = numberOf('中央经线', '中央子午线');
  if (meridian > 0 && meridian !== meridianOf(zone)) return undefined;
  if (!inEastings && !(first[0] < 1e6)) return undefined;
  return crsOfCode(codeOfZone({ ...zone, datum, isPrefixed: inEastings !== undefined }));
}
