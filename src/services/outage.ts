import { setTimeout } from 'node:timers/promises';
import { CitytraceError, inputError } from '../errors.js';

/** A service is out of reach, and may come back. */
export class Unavailable extends CitytraceError {
  constructor(message: string, cause?: unknown) {
    super('input', message, { cause });
  }
}

/** Another watcher has claimed a partition, or Redis has lost the claim. Nothing was saved. */
export class Fenced extends CitytraceError {
  constructor() {
    super(
      'input',
      'Another watcher has taken over this state in Redis, or Redis has lost it. Give each its own --group.',
    );
  }
}

const RETRY_MILLISECONDS = 1000;
const REMINDER_MILLISECONDS = 60_000;

/** A cause without its details, which may differ at each try. */
const kindOf = (cause?: string): string | undefined => cause?.split(' (')[0];

/** Waits out the absence of a service, and says so. */
export class Outage {
  /** What is being waited for. */
  cause?: string;
  private saidAt = 0;
  private since = 0;

  constructor(
    private readonly warn: (text: string) => void,
    private readonly signal: AbortSignal,
    /** The milliseconds after which it gives up. */
    private readonly patience = Infinity,
  ) {}

  /** Pauses before another try. Any other error is thrown on. */
  async wait(error: unknown): Promise<void> {
    if (!(error instanceof Unavailable)) throw error;
    if (this.cause === undefined) this.noteProgress();
    if (performance.now() - this.since > this.patience) throw error;
    if (
      kindOf(this.cause) !== kindOf(error.message) ||
      performance.now() - this.saidAt > REMINDER_MILLISECONDS
    ) {
      this.warn(`${error.message} Waiting for it.`);
      this.saidAt = performance.now();
    }
    this.cause = error.message;
    await setTimeout(RETRY_MILLISECONDS, undefined, { signal: this.signal }).catch(() => {});
  }

  /** The service is slow, but it does something. */
  noteProgress(): void {
    this.since = performance.now();
  }

  end(): void {
    if (this.cause !== undefined) this.warn('The service is back. Going on.');
    this.cause = undefined;
  }

  /** Tries until it succeeds. On the signal it gives up. */
  async retry<Value>(action: () => Promise<Value>): Promise<Value> {
    for (;;) {
      try {
        const value = await action();
        this.end();
        return value;
      } catch (error) {
        if (this.signal.aborted) throw error;
        await this.wait(error);
      }
    }
  }
}

/** At the start, a service that is out of reach is more likely a mistake than an outage. */
export function atStart(error: unknown): never {
  if (!(error instanceof Unavailable)) throw error;
  throw inputError(
    `${error.message} Check the address and the names, and whether it needs TLS or a login.`,
    error,
  );
}
