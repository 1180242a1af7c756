import { readFile, rename, writeFile } from 'node:fs/promises';
import { errorCode, fileError, inputError } from '../../../errors.js';

/** How far a log has been sent. */
export interface Position {
  /** Where it last was, and what tells it from another file of that name. */
  readonly path: string;
  readonly identity: string;
  /** Its first bytes, as Base64. A file that begins otherwise has been written anew. */
  readonly start: string;
  /** A line's first byte, the lines before it, and how many from there on have been sent. */
  readonly offset: number;
  readonly lines: number;
  readonly sent: number;
  /** For when the log is begun again without one. */
  readonly header?: string;
}

const FORMAT = 1;

export async function loadPositions(path: string, wanted: string): Promise<Position[]> {
  try {
    const { format, topic, logs } = (JSON.parse(await readFile(path, 'utf8')) ?? {}) as {
      format?: number;
      topic: string;
      logs: Position[];
    };
    if (format === FORMAT && topic === wanted) return logs;
    if (format === FORMAT)
      throw inputError(`${path}: this notes what was sent to the topic ${topic}. Name another with --state.`);
    if (Number(format) > FORMAT)
      throw inputError(`${path}: this state has format ${format}. Upgrade citytrace.`);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    if (!(error instanceof SyntaxError)) throw fileError(path, error);
  }
  throw inputError(
    `${path}: this is no state of plates feed that this version knows. Name another with --state.`,
  );
}

export async function savePositions(path: string, topic: string, logs: readonly Position[]): Promise<void> {
  try {
    await writeFile(`${path}.part`, JSON.stringify({ format: FORMAT, topic, logs }), { flush: true });
    await rename(`${path}.part`, path);
  } catch (error) {
    throw fileError(path, error);
  }
}
