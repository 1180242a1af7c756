import { CitytraceError } from '../errors.js';

/** Opens a side file, whose encoding has a flag of its own. A message about the encoding then names that flag. */
export async function withOwnEncoding<Opened>(
  flag: string,
  opening: Promise<Opened>,
  encoding = 'utf-8',
): Promise<Opened> {
  try {
    return await opening;
  } catch (error) {
    if (!(error instanceof CitytraceError)) throw error;
    error.message = error.message.replaceAll('--encoding', flag);
    // UTF-8 can pass for GBK, and then shows only in names that nothing matches.
    if (/: no column /.test(error.message) && !/^utf/i.test(encoding))
      error.message += '\n' + `It was read as ${encoding}. If its names look garbled, add ${flag} utf-8.`;
    throw error;
  }
}
