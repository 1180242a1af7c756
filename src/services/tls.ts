import { readFileSync } from 'node:fs';
import type { TLS } from '../command/shared.js';
import type { OptionsOf } from '../command/spec.js';
import { fileError } from '../errors.js';

export type TlsOptions = OptionsOf<typeof TLS>;

export function trustOf({ tlsCa }: TlsOptions): { ca?: string } {
  try {
    return tlsCa === undefined ? {} : { ca: readFileSync(tlsCa, 'utf8') };
  } catch (error) {
    throw fileError(tlsCa!, error);
  }
}

/** An error and all that it wraps. */
function causesOf(error: unknown): Error[] {
  if (!(error instanceof Error)) return [];
  return [error, ...[error.cause, ...((error as { errors?: unknown[] }).errors ?? [])].flatMap(causesOf)];
}

/** Waiting does not mend this. */
export const certificateFault = (error: unknown): string | undefined =>
  causesOf(error).find(({ message }) => /certificate|altnames/i.test(message))?.message;
