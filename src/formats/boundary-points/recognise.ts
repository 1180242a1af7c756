import type { Signs } from '../format.js';

// A boundary-point file (界址点) is known by the heading of one of its two parts, whose bytes also give its encoding.

const HEADINGS = ['[属性描述]', '[地块坐标]', '【属性描述】', '【地块坐标】'];
const IN_GBK = [
  '5bcaf4d0d4c3e8caf65d',
  '5bb5d8bfe9d7f8b1ea5d',
  'a1becaf4d0d4c3e8caf6a1bf',
  'a1beb5d8bfe9d7f8b1eaa1bf',
];

const SPELLINGS = Object.entries({
  'utf-8': HEADINGS.map((heading) => Buffer.from(heading)),
  'utf-16le': HEADINGS.map((heading) => Buffer.from(heading, 'utf16le')),
  gb18030: IN_GBK.map((hex) => Buffer.from(hex, 'hex')),
});

/** Nothing comes before it on its line, but for spaces and a byte order mark. */
function beginsLine(start: string, heading: Buffer): boolean {
  const at = start.indexOf(heading.toString('latin1'));
  return at >= 0 && /(^|[\r\n])[\0\t \xbb\xbf\xef\xfe\xff]*$/.test(start.slice(0, at));
}

/** From the first bytes, as Latin-1. Undefined for any other file. */
export const encodingOfHeadings = (start: string): string | undefined =>
  SPELLINGS.find(([, headings]) =>
    headings.some((heading) => beginsLine(start.slice(0, 4096), heading)),
  )?.[0];

export const isBoundaryPoints = ({ start }: Signs): boolean => encodingOfHeadings(start) !== undefined;
