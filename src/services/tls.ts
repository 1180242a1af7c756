import { readFileSync } from 'node:fs';
import { fileError } from '../errors.js';

export interface TlsOptions {
  /** A PEM file of the authority that signed the servers' certificates, if it is a private one. */
  tlsCa?: string;
}

export function trustOf({ tlsCa }: TlsOptions): { ca?: string } {
  try {
    return tlsCa === undefined ? {} : { ca: readFileSync(tlsCa, 'utf8') };
  } catch (error) {
    throw fileError(tlsCa!, error);
  }
}

/** An error and all that it wraps. */
export function causesOf(error: unknown): Error[] {
  if (!(error instanceof Error)) return [];
  return [error, ...[error.cause, ...((error as { errors?: unknown[] }).errors ?? [])].flatMap(causesOf)];
}

/** Waiting does not mend this. */
export const certificateFault = (error: unknown): string | undefined =>
  causesOf(error).find(({ message }) => /certificate|altnames/i.test(message))?.message;
