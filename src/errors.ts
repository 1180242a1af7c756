/** A fault that the user can mend. Its message names the place, the cause and the remedy. */
export class CitytraceError extends Error {
  override readonly name = 'CitytraceError';

  constructor(
    /** `usage` is a bad option; `input` is bad data, or a disk or service that failed. */
    readonly kind: 'usage' | 'input',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export const usageError = (message: string): CitytraceError => new CitytraceError('usage', message);

export const inputError = (message: string, cause?: unknown): CitytraceError =>
  new CitytraceError('input', message, { cause });

export const errorCode = (error: unknown): string | undefined =>
  (error as NodeJS.ErrnoException | undefined)?.code;

export const errorMessage = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

const NO_ROOM = 'Free some space, or choose another disk with -o or --temp.';
const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'no such file or folder. Check the path.',
  ENOTDIR: 'a part of this path is not a folder. Check the path.',
  EISDIR: 'this is a folder. Name a file.',
  EACCES: 'permission denied. Check its permissions, or choose another path.',
  // Windows says either of these when a spreadsheet has the file open.
  EPERM: 'permission denied. Check its permissions, and close any program that has it open.',
  EBUSY: 'it is in use. Close the program that has it open, or choose another path.',
  EROFS: 'the disk is read-only. Choose another path.',
  ENOSPC: `the disk is full. ${NO_ROOM}`,
  EDQUOT: `the disk quota is used up. ${NO_ROOM}`,
  EFBIG: `the file is larger than this disk or account allows. ${NO_ROOM}`,
};

/** Puts a system error about a file into the user's words. Other errors pass unchanged. */
export function fileError(path: string, error: unknown): Error {
  const fault = FILE_FAULTS[errorCode(error) ?? ''];
  return fault ? inputError(`${path}: ${fault}`, error) : (error as Error);
}

/** An error in a form that can leave a thread or a process. */
export interface Failure {
  kind?: CitytraceError['kind'];
  message: string;
  stack?: string;
}

export function toFailure(error: unknown): Failure {
  const kind = error instanceof CitytraceError ? error.kind : undefined;
  return { kind, message: errorMessage(error), stack: (error as Error | undefined)?.stack };
}

export function fromFailure({ kind, message, stack }: Failure): Error {
  return Object.assign(kind ? new CitytraceError(kind, message) : new Error(message), { stack });
}

export function oneOf<Choice extends string>(
  flag: string,
  given: string,
  choices: readonly Choice[],
): Choice {
  const choice = choices.find((name) => name === String(given).toLowerCase());
  if (choice) return choice;
  throw usageError(`${flag} ${given}: choose one of ${choices.join(', ')}.`);
}
