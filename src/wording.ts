export const formatCount = (count: number): string =>
  Number.isInteger(count) ? String(count).replace(/\B(?=(\d{3})+$)/g, ',') : String(count);

export const plural = (count: number, noun: string): string =>
  `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Users' text in a message: on one line, of bounded length, and with nothing that a terminal obeys. */
export function printable(text: string, longest = 200): string {
  const shown = text.length > longest ? `${text.slice(0, longest)}…` : text;
  return shown.replace(/\p{Cc}/gu, (c) => (c < '\x7f' ? JSON.stringify(c).slice(1, -1) : '\ufffd'));
}

export function listSome(items: readonly string[], most = 8): string {
  const shown = items.slice(0, most).map((item) => printable(item, 60));
  return shown.join(', ') + (items.length > most ? ` and ${formatCount(items.length - most)} more` : '');
}
