import { readdirSync, readFileSync } from 'node:fs';
import { type Catalogue, inEnglish, type Language, type Say, sayBy } from './say.js';
import { translator } from './translate.js';

const FOLDER = new URL('../../messages/zh/', import.meta.url);

/** These are always said where they arise, and are too terse to be recognised in a finished text. */
const OF_PAGES = ['page.json', 'reports.json'];

export const partOfCatalogue = (name: string): Catalogue =>
  JSON.parse(readFileSync(new URL(name, FOLDER), 'utf8')) as Catalogue;

let inChinese: Say | undefined;

export function sayIn(language?: string): Say {
  if (language?.toLowerCase() !== 'zh') return inEnglish;
  if (!inChinese) {
    const [whole, ofTerminal]: Catalogue[] = [{}, {}];
    for (const name of readdirSync(FOLDER)) {
      const part = partOfCatalogue(name);
      Object.assign(whole, part);
      if (!OF_PAGES.includes(name)) Object.assign(ofTerminal, part);
    }
    inChinese = sayBy(whole, translator(ofTerminal));
  }
  return inChinese;
}

/** Windows has none of these variables, and is asked through `Intl`, which is slow to start. */
export function languageOfLocale(): Language {
  const { LC_ALL, LC_MESSAGES, LANG } = process.env;
  const locale =
    LC_ALL ||
    LC_MESSAGES ||
    LANG ||
    (process.platform === 'win32' ? Intl.DateTimeFormat().resolvedOptions().locale : '');
  return /^zh(?![a-z])/i.test(locale) ? 'zh' : 'en';
}
