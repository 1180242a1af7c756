// Messages are written in English where they arise. The catalogue in `messages/zh/` has the Chinese for each, under its
// English with `{0}`, `{1}` and so on for what is filled in. In the Chinese, `{0}` is that text as it is, `{0*}` is that
// text translated in its turn, and `{0#}` is only the number that it begins with.

export type Language = 'en' | 'zh';

export type Catalogue = Readonly<Record<string, string | null>>;

/** Gives a message in the reader's language: say('Trips'), or say`Vehicle ${number}`. */
export type Say = (english: string | TemplateStringsArray, ...values: (string | number)[]) => string;

export const SLOT = /\{(\d+)([*#]?)\}/g;

export const filled = (
  chinese: string,
  values: readonly string[],
  inTurn: (text: string) => string,
): string =>
  chinese.replace(SLOT, (_, at: string, mark: string) => {
    const value = values[Number(at)];
    return mark === '*' ? inTurn(value) : mark === '#' ? (/^[\d,.]+/.exec(value)?.[0] ?? value) : value;
  });

export const inEnglish: Say = (english, ...values) =>
  typeof english === 'string' ? english : String.raw({ raw: english }, ...values);

/** `translate` is for a text that is not itself in the catalogue. */
export function sayBy(catalogue: Catalogue, translate = (text: string): string => text): Say {
  return (english, ...values) => {
    const key =
      typeof english === 'string' ? english : english.reduce((all, part, at) => `${all}{${at - 1}}${part}`);
    const chinese = Object.hasOwn(catalogue, key.trim()) && catalogue[key.trim()];
    if (!chinese || (typeof english === 'string' && key.includes('{0}')))
      return translate(inEnglish(english, ...values));
    return filled(chinese, values.map(String), translate);
  };
}
