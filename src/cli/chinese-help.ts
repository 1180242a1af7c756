import type { HelpConfiguration } from 'commander';
import type { Say } from '../language/say.js';

// A Chinese character is two columns wide, and a line may break after any of them.

const WIDE = /[\u2e80-\u9fff\uff00-\uff60]/g;
const WORDS = /[（“]?(?:[\u3400-\u9fff]|[^\s\u3000-\u9fff\uff00-\uff60“”]+)[，。；：、）”]*\s*|./gu;

export const displayWidth = (text: string): number => text.length + (text.match(WIDE)?.length ?? 0);

export const padded = (text: string, width: number): string =>
  text + ' '.repeat(Math.max(0, width - displayWidth(text)));

function wrapped(line: string, width: number): string {
  const lines = [''];
  for (const word of line.match(WORDS) ?? [])
    if (displayWidth(lines.at(-1)! + word.trimEnd()) > width) lines.push(word);
    else lines[lines.length - 1] += word;
  return lines.map((one) => one.trimEnd()).join('\n');
}

export const chineseHelp = (say: Say): HelpConfiguration => ({
  displayWidth,
  boxWrap: (text, width) => text.replace(/.+/g, (line) => wrapped(line, Math.max(40, width))),
  styleTitle: (title) => say(title),
  argumentDescription: ({ description, argChoices }) =>
    argChoices ? `${description}：${argChoices.join('、')}` : description,
});
