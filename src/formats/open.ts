import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { compareText } from '../columns/bytes.js';
import { inputError } from '../errors.js';
import type { Chunks } from '../io/chunks.js';
import { markedEncoding } from '../io/encoding.js';
import { expanding, mostExpanded } from '../io/expansion.js';
import type { InputFile } from '../io/files.js';
import { folderColumnsOf } from '../io/partitions.js';
import { seekable } from '../io/spool.js';
import { namingErrors, peek } from '../io/streams.js';
import { listSome } from '../wording.js';
import type { OpenContext } from './context.js';
import { chooseLayer, type VectorOptions } from './features/source.js';
import { withGeodatabasesJoined } from './filegdb/folder.js';
import { findFiles, foldersOf, NOT_DATA } from './find-files.js';
import type { Format, FoundFile, Signs } from './format.js';
import { CSV, formatNamed, formatShown, isZip, ownerOfPart, SPARK_TABLE, unpackedName } from './registry.js';
import { peeked } from './source.js';

// The one way from paths to files of a known format: find them, unpack them, and recognise what is inside.

export interface Asked extends VectorOptions {
  readonly wanted: Signs['wanted'];
  /** Judges the names in a folder or an archive. */
  readonly isData?: (name: string) => boolean;
  /** Any table beside a zipped Shapefile might be the one that is meant. */
  readonly takesAnyTable?: boolean;
}

/** An archive can hold itself. */
const MOST_WRAPPINGS = 4;
/** What is packed with data to explain it. */
const PAPERWORK =
  /(^|\/)([^/]*(read[ _-]?me|说明)[^/]*\.txt|(licen[cs]e|copying|notice)(\.txt)?)$|\.(pdf|docx?|rtf|md|html?|url|png|jpe?g|gif)$/i;

const isEmpty = (files: readonly InputFile[]): boolean => files.length === 0;

/** Leaves out the parts of Shapefiles and what the job passes over, unless nothing else is there. */
function dataAmong(files: InputFile[], { isData }: Asked): InputFile[] {
  const data = files.filter(
    ({ name, inFolder }) => !ownerOfPart(name) && !(inFolder && isData?.(name) === false),
  );
  return isEmpty(data) ? files : data;
}

/** A file on its way to being recognised. */
interface Candidate extends InputFile, Partial<Pick<FoundFile, 'plainName' | 'gzipFile'>> {
  /** Of an archive, the paths into it that were given. */
  readonly picked?: readonly string[];
}

/** The archive that a path such as `taps.zip/2018/*.csv` leads into. */
function archiveIn(path: string): string | undefined {
  const prefixes = Array.from(path.matchAll(/\.zip(?=[\\/].)/gi), ({ index }) => path.slice(0, index + 4));
  return prefixes.find((prefix) => existsSync(prefix) && statSync(prefix).isFile());
}

/** The files of an input, which no output may then replace. */
export async function findInputs(
  context: OpenContext,
  paths: readonly string[],
  asked: Asked,
): Promise<Candidate[]> {
  const archives = paths.map(archiveIn);
  const found = await findFiles(
    paths.map((path, at) => archives[at] ?? path),
    context.signal,
    context.remote,
  );
  await context.claimInputs(found.flatMap((file) => file.table?.files ?? file));
  return dataAmong(withGeodatabasesJoined(found), asked).map((file) =>
    archives.includes(file.name) && !paths.includes(file.name)
      ? { ...file, picked: paths.filter((_, at) => archives[at] === file.name) }
      : file,
  );
}

async function* expanded(file: InputFile, format: Format): Chunks {
  yield* expanding(file, format.name, await format.expand!());
}

/** The members of a zip archive, each with its share of what the whole may expand to. */
async function membersOf(context: OpenContext, file: InputFile, asked: Asked): Promise<InputFile[]> {
  const { openZip } = await import('../io/archives/zip.js');
  const encoding = asked.encoding ?? asked.assumedEncoding;
  const { entries, mostBytes } = await openZip(
    file.name,
    await seekable(context, file),
    encoding,
    file.mostBytes,
  );
  const total = entries.reduce((bytes, { size }) => bytes + size, 1);
  const neighbours: InputFile[] = [];
  for (const entry of entries.filter(({ name }) => !name.endsWith('/'))) {
    const folders = foldersOf(entry.name);
    neighbours.push({
      name: `${file.name}/${entry.name.replace(/^(\.?\/)+/, '')}`,
      size: entry.size,
      isPacked: true,
      inFolder: true,
      folderColumns: [
        ...new Map([...(file.folderColumns ?? []), ...folderColumnsOf(folders, folders.length)]),
      ],
      mostBytes: (mostBytes * entry.size) / total,
      neighbours,
      read: () => entry.read(),
    });
  }
  return withGeodatabasesJoined(neighbours.sort((a, b) => compareText(a.name, b.name)));
}

/** The members that a path names, or leads through. Its `*` stands for any part of one name. */
function membersAt(path: string, members: readonly InputFile[]): InputFile[] {
  const levels = (name: string): string[] => name.split(/[\\/]/).filter(Boolean);
  const patterns = levels(path).map(
    (level) => new RegExp(`^${level.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*')}$`),
  );
  const found = members.filter(({ name }) =>
    levels(name).every((level, at) => patterns.at(at)?.test(level) ?? true),
  );
  if (isEmpty(found)) throw inputError(`${path}: the archive has no such file. Check the path.`);
  return found;
}

/** Its name is that of data in another format. Beside a Shapefile, plain text is only notes. */
export const rivalsShapefile = ({ name }: InputFile): boolean =>
  !/(\.txt|\/[^./]*)$/i.test(name) &&
  !PAPERWORK.test(name) &&
  formatNamed(name) !== undefined &&
  !formatNamed(name)?.parts;

/** What an archive stands for: its geodatabase or one of its Shapefiles if it has any, or else its data, as if it were a folder. */
function chosenMembers(
  context: OpenContext,
  archive: string,
  members: InputFile[],
  asked: Asked,
): InputFile[] {
  const inside = ({ name }: InputFile): string => name.slice(archive.length + 1);
  const shown = members.filter((member) => !NOT_DATA.test(inside(member)));
  const data = shown.filter((member) => !PAPERWORK.test(inside(member)));
  const layers = shown.filter(({ name }) => formatNamed(name)?.parts);
  const database = shown.find(({ isGeodatabase }) => isGeodatabase);
  if (database) {
    const rivals = dataAmong(data, asked).filter(
      (one) => one.isGeodatabase ?? (asked.takesAnyTable && rivalsShapefile(one)),
    );
    const rival = [...layers, ...rivals].find((member) => member !== database);
    if (!rival) return [database];
    throw inputError(
      `${archive}: it holds a geodatabase and other data. Name what is meant, such as ${database.name} or ${rival.name}.`,
    );
  }
  if (!isEmpty(layers)) {
    const stems = layers.map((layer) => inside(layer).replace(/\.\w+$/, ''));
    const short = stems.map((stem) => basename(stem));
    const names = new Set(short).size === short.length ? short : stems;
    const table = dataAmong(data, asked).find(rivalsShapefile);
    if (table && asked.takesAnyTable && asked.layer === undefined)
      throw inputError(
        `${archive}: it holds a Shapefile and other data. Name what is meant, such as ${table.name} or ${layers[0].name}.`,
      );
    return [layers[names.indexOf(chooseLayer(archive, names, asked))]];
  }
  if (isEmpty(shown))
    throw inputError(
      `${archive}: the archive holds no table and no Shapefile. Check that it is the right file.`,
    );
  const papers = shown.filter((member) => PAPERWORK.test(inside(member)));
  if (isEmpty(data)) return shown;
  if (!isEmpty(papers)) context.notes.push(`Passed over ${listSome(papers.map(inside), 5)} in ${archive}.`);
  return dataAmong(data, asked);
}

const notRead = (name: string, format: Format): Error =>
  inputError(`${name}: this is a file in the ${format.name} format, which is not read. ${format.remedy}`);

/** For a file whose contents show no format. Hadoop's compressions have no first bytes of their own. */
function formatByName(name: string, plainName: string, head: Buffer): Format {
  const format = formatNamed(plainName);
  if (!format || format.expand) return CSV;
  if (format.isText) return format.table ? format : CSV;
  const isText = markedEncoding(head) !== undefined || !head.subarray(0, 1024).includes(0);
  if (isText && (format.isWorkbook ?? format.remedy)) return CSV;
  if (format.remedy) return format;
  throw inputError(
    `${name}: the file is empty or damaged, or not the ${format.name} that its name says. Copy or export it again.`,
  );
}

/** The files of known formats that a file is, or holds. */
export async function* unpacked(
  context: OpenContext,
  given: Candidate,
  asked: Asked,
  depth = 0,
): AsyncGenerator<FoundFile> {
  context.signal?.throwIfAborted();
  const { name, size, plainName = unpackedName(name) } = given;
  if (given.table) return void (yield { ...given, plainName, head: Buffer.of(), format: SPARK_TABLE });
  const owner = ownerOfPart(name);
  if (owner)
    throw inputError(`${name}: this is a part of a ${owner.name}. Name its ${owner.extensions[0]} file.`);
  if (depth > MOST_WRAPPINGS) throw inputError(`${name}: it is packed too many times over. Unpack it first.`);
  let file = { ...(await peeked(given)), plainName };
  const start = file.head.toString('latin1', 0, 2 ** 16);
  let members: InputFile[] = [];
  if (isZip(start)) {
    // A pipe is read once, so both the list of members and the format's reader get a copy.
    if (size === undefined) file = { ...file, ...(await copyOf(context, file)) };
    members = await membersOf(context, file, asked);
  }
  const inside = members.map((member) => member.name.slice(name.length + 1));
  const format =
    formatShown({ name: plainName, start, members: inside, wanted: asked.wanted }) ??
    formatByName(name, plainName, file.head);
  if (format.remedy) throw notRead(name, format);
  if (format.expand) {
    const isGzipFile = !file.isPacked && size !== undefined && format.name === 'gzip' && name.endsWith('.gz');
    const gzipFile = isGzipFile ? { path: name, size } : undefined;
    const mostBytes = file.mostBytes ?? (size === undefined ? undefined : mostExpanded(size));
    const inner = {
      ...file,
      isPacked: true,
      copy: undefined,
      gzipFile,
      mostBytes,
      read: () => expanded(file, format),
    };
    yield* unpacked(context, inner, asked, depth + 1);
  } else if (format.isArchive) {
    const { picked } = given;
    // Each path is chosen from by itself, so that a Shapefile does not displace a table that was named.
    const groups = picked?.map((path) => membersAt(path, members)) ?? [members];
    const meant = new Set(groups.flatMap((group) => chosenMembers(context, name, group, asked)));
    for (const member of members.filter((one) => meant.has(one))) {
      const further = picked?.filter((path) => path.startsWith(`${member.name}/`));
      yield* unpacked(
        context,
        { ...member, picked: further?.length ? further : undefined },
        asked,
        depth + 1,
      );
    }
  } else if (format.parts && plainName !== name) {
    throw inputError(`${name}: a ${format.name} is several files. Unpack them, or zip them together.`);
  } else {
    // Such a file may be opened twice: as a table, and then as a layer.
    const copy =
      format.table && format.layer && (size === undefined || file.isPacked)
        ? await copyOf(context, file)
        : {};
    yield { ...file, ...copy, format };
  }
}

async function copyOf(context: OpenContext, file: InputFile): Promise<Omit<InputFile, 'name'>> {
  const [copy] = await findFiles([await seekable(context, file)], context.signal);
  return { size: copy.size, isPacked: true, copy: copy.name, read: () => copy.read() };
}

/** The format that first bytes show, unless it is text. */
export function binaryFormatOf(head: Buffer): Format | undefined {
  const format = formatShown({
    name: '',
    start: head.toString('latin1', 0, 2 ** 12),
    members: [],
    wanted: 'table',
  });
  return format?.isText ? undefined : format;
}

/** Text that is passed on as it arrives, for the commands that follow lines. */
export async function* streamedText(file: InputFile): Chunks {
  const { name } = file;
  const start = await peek(namingErrors(name, file.read()), 4);
  const format = binaryFormatOf(start.head);
  if (!format || format.expand) {
    yield* format ? expanded({ name, read: () => start.chunks }, format) : start.chunks;
    return;
  }
  await start.close();
  if (format.remedy) throw notRead(name, format);
  const what = format.isArchive ? 'a workbook or a zip archive' : `a file in the ${format.name} format`;
  throw inputError(
    `${name}: this is ${what}, and not a stream of lines. Give it to plates scan or parcels clip instead.`,
  );
}
