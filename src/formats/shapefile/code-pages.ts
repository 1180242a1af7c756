import { knownEncoding } from '../../io/encoding.js';

// What a Shapefile says of its text's encoding.

/** The language bytes of each code page. 0x57 is not among them: it means that of the machine that wrote the file. */
const LANGUAGES: Record<number, number[]> = {
  437: [0x01, 0x09, 0x0b, 0x0d, 0x0f, 0x11, 0x15, 0x18, 0x19, 0x1b],
  737: [0x6a, 0x86],
  850: [0x02, 0x0a, 0x0e, 0x10, 0x12, 0x14, 0x16, 0x1a, 0x1d, 0x25, 0x37],
  852: [0x1f, 0x22, 0x23, 0x40, 0x64, 0x87],
  857: [0x6b, 0x88],
  860: [0x24],
  861: [0x67],
  863: [0x1c, 0x6c],
  865: [0x08, 0x17, 0x66],
  866: [0x26, 0x65],
  874: [0x50, 0x7c],
  932: [0x13, 0x7b],
  936: [0x4d, 0x7a],
  949: [0x4e, 0x79],
  950: [0x4f, 0x78],
  1250: [0xc8],
  1251: [0xc9],
  1252: [0x03, 0x58, 0x59],
  1253: [0xcb],
  1254: [0xca],
  1255: [0x7d],
  1256: [0x7e],
  1257: [0xcc],
};
const NAMES: Record<string, string | undefined> = {
  936: 'gbk',
  20936: 'gbk',
  54936: 'gb18030',
  65001: 'utf-8',
};

function encodingOfPage(page: string): string | undefined {
  return knownEncoding(NAMES[page] ?? (page.startsWith('8859') ? `iso-8859-${page.slice(4)}` : `cp${page}`));
}

export function encodingOfLanguage(language: number): string | undefined {
  const page = Object.keys(LANGUAGES).find((one) => LANGUAGES[Number(one)].includes(language));
  return page && encodingOfPage(page);
}

/** Undefined if the text of the `.cpg` names none, as `OEM` and `System` do not. */
export function encodingOfCpg(cpg: string): string | undefined {
  const text = cpg.trim();
  const language = /^LDID\/(\d+)$/i.exec(text)?.[1];
  if (language) return encodingOfLanguage(Number(language));
  const page = /^(?:ansi|oem|cp|windows|ms|ibm|iso)?(\d+)$/i.exec(text.replace(/[ _-]/g, ''))?.[1];
  return page ? encodingOfPage(page) : knownEncoding(text);
}
