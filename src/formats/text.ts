import { textOf } from '../columns/bytes.js';
import type { Chunks } from '../io/chunks.js';
import { encodingNamed, markedEncoding, wrongEncoding } from '../io/encoding.js';
import { toUtf8 } from '../io/streams.js';
import type { TableReader, TableRequest } from './format.js';
import { withAllKeys } from './json/json-keys.js';
import { documentAsLines } from './json/json.js';
import { parseRecord } from './json/line-rows.js';
import { type PeekedFile, peeked, type Text, withHead } from './source.js';

// Delimited text and JSON, which are told apart by their contents and not by their names.

const LF = 0x0a;

/** Whether text that starts like this is a JSON array, pages of rows, JSON Lines, or not JSON. */
function jsonKind(name: string, start: string): 'array' | 'pages' | 'lines' | undefined {
  const text = start.trimStart();
  if (/^\[\s*([{[]|\]\s*$)/.test(text)) return 'array';
  if (/^\[(\s*"[^\n]*"\s*|[\d\s,.-]+)\][^\S\n]*(\n|$)/.test(text)) return 'lines';
  const named = /\.(jsonl|ndjson)$/i.test(name);
  if (!/^\{\s*"/.test(text) || /^\{\s*"[^"]*"\s*[^\s:]/.test(text)) return named ? 'lines' : undefined;
  if (/"(data|rows|records)"\s*:\s*\[\s*[{\]]/.test(text)) return 'pages';
  const [first, ...rest] = text.split('\n', 2);
  const flat = Object.values(parseRecord(first) ?? { none: [] }).every((value) => !Array.isArray(value));
  return named || flat || (parseRecord(first) && rest[0]?.trim()) ? 'lines' : 'pages';
}

async function openText(given: PeekedFile, request: TableRequest): Promise<Text> {
  const { name, plainName, size, head, folderColumns } = given;
  const marked = markedEncoding(head);
  let encoding = marked ?? encodingNamed(request.encoding);
  let file = given;
  const through = (step: (chunks: Chunks) => Chunks): PeekedFile => {
    const before = file;
    return { ...before, read: () => step(before.read()) };
  };

  // Without its zeros, UTF-16 reads as ASCII does.
  const firstLines = head.toString('latin1', 0, 2 ** 11).replaceAll('\0', '');
  const converter = request.converters?.find(
    ({ names, start }) => names?.test(plainName) ?? start!.test(firstLines),
  );
  if (converter) {
    const converted = await withHead(through((chunks) => converter.toCsv(name, chunks, encoding)));
    return {
      ...converted,
      name,
      folderColumns,
      encoding: 'utf-8',
      syntax: 'delimited',
      newline: LF,
      byRecord: true,
    };
  }
  if (encoding === 'utf-8' && head.subarray(0, 4).includes(0)) throw wrongEncoding(name, encoding);
  // Almost any bytes can be decoded as UTF-16, but there a line end has a zero, and a lone line a byte-order mark.
  if (encoding.startsWith('utf-16') && !marked && head.includes(LF) && !head.includes(0))
    throw wrongEncoding(name, encoding);

  // Pieces are cut at line ends and decoded one by one, which these cannot be.
  if (encoding.startsWith('utf-16') || (encoding !== 'utf-8' && /^\s*[[{]/.test(textOf(head)))) {
    const from = encoding;
    [file, encoding] = [await peeked(through((chunks) => toUtf8(name, chunks, from))), 'utf-8'];
  }
  const json = jsonKind(plainName, textOf(file.head, 0, 2 ** 16));
  if (json === 'array' || json === 'pages')
    file = through((chunks) =>
      documentAsLines(name, toUtf8(name, chunks, 'utf-8'), json === 'array', request.jsonPaths),
    );
  const syntax = json ? 'json' : 'delimited';
  const text = { name, encoding, marked, syntax, folderColumns, ...(await withHead(file)) } as const;
  if (size === undefined || file !== given) return text;
  return given.isPacked
    ? { ...text, gzipFile: given.gzipFile }
    : { ...text, content: { path: name, size }, estimatedSize: size };
}

export const readText: TableReader = async (context, file, request) => {
  const text = await openText(file, request);
  return [request.onlyHeads ? text : await withAllKeys(context, text)];
};
