import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

// PROJ, as WebAssembly. It sees no file but its database, and has no network. Starting it takes some 50 ms, and
// opening the database several times that, so a run asks its questions while it is planned, and tasks get pipelines.

/** The C functions take and give addresses; 0 is a failure. */
type Module = Record<`_${string}`, (...values: number[]) => number> & {
  HEAPF64: Float64Array;
  FS: { writeFile(path: string, bytes: Uint8Array, options: { canOwn: boolean }): void };
  getValue(address: number, type: 'i32' | 'double'): number;
  stringToNewUTF8(text: string): number;
  UTF8ToString(address: number): string;
};

export interface Library {
  readonly module: Module;
  readonly context: number;
  hasDatabase?: boolean;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => object;
};

const LOG_NOTHING = 0;
const fileOf = (name: string): Buffer => readFileSync(new URL(name, import.meta.url));

let started: Library | undefined;

export function library(): Library {
  if (started) return started;
  const start = createRequire(import.meta.url)('./glue.cjs') as (settings: object) => Module;
  const module = start({
    instantiateWasm: (imports: object, take: (instance: object) => void) =>
      take(new WebAssembly.Instance(new WebAssembly.Module(fileOf('proj.wasm')), imports)),
    print: () => {},
    printErr: () => {},
  });
  const context = module._proj_context_create();
  module._proj_log_level(context, LOG_NOTHING);
  module._proj_context_set_enable_network(context, 0);
  return (started = { module, context });
}

type Argument = number | string;

/** Calls PROJ's functions by their names after `proj_`, and frees what they made when it ends. */
export class Session {
  private readonly cleanups: (() => void)[] = [];

  constructor(private readonly proj: Library) {}

  /** For the functions that take no context. */
  plain(name: string, ...values: Argument[]): number {
    const { module } = this.proj;
    const addresses = values.map((value) =>
      typeof value === 'string' ? this.owned(module.stringToNewUTF8(value), '_free') : value,
    );
    return module[`_proj_${name}`](...addresses);
  }

  call(name: string, ...values: Argument[]): number {
    return this.plain(name, this.proj.context, ...values);
  }

  object(name: string, ...values: Argument[]): number {
    return this.owned(this.call(name, ...values), '_proj_destroy');
  }

  list(name: string, ...values: Argument[]): number[] {
    const list = this.owned(this.call(name, ...values), '_proj_list_destroy');
    const length = list && this.plain('list_get_count', list);
    return Array.from({ length }, (_, at) => this.object('list_get', list, at));
  }

  /** Empty where there is none. */
  text(address: number): string {
    return this.proj.module.UTF8ToString(address);
  }

  nameOf(object: number): string {
    return this.text(this.plain('get_name', object));
  }

  /** Room for a function's results, of 8 bytes each. */
  slots(count: number): number[] {
    const start = this.owned(this.proj.module._malloc(8 * count), '_free');
    this.proj.module.HEAPF64.fill(0, start / 8, start / 8 + count);
    return Array.from({ length: count }, (_, at) => start + 8 * at);
  }

  read(slot: number, type: 'i32' | 'double' = 'double'): number {
    return this.proj.module.getValue(slot, type);
  }

  owned(address: number, destroy: `_${string}`): number {
    if (address) this.cleanups.push(() => this.proj.module[destroy](address));
    return address;
  }

  end(): void {
    for (const cleanup of this.cleanups) cleanup();
  }
}

/** Asks PROJ and its database. Undefined if PROJ threw, as this build does for an unknown code or a damaged definition. */
export function askProj<Answer>(ask: (session: Session) => Answer): Answer | undefined {
  const proj = library();
  const session = new Session(proj);
  if (!proj.hasDatabase) {
    proj.module.FS.writeFile('/proj.db', fileOf('proj.db'), { canOwn: true });
    session.call('context_set_database_path', '/proj.db', 0, 0);
    proj.hasDatabase = true;
  }
  try {
    const answer = ask(session);
    session.end();
    return answer;
  } catch {
    // Its memory can no longer be trusted.
    started = undefined;
    return undefined;
  }
}

const REMEMBERED = 256;

/** Remembers answers, though not without end: each message of a stream may name another system. */
export function remembering<Answer>(): (key: string, find: () => Answer) => Answer {
  const answers = new Map<string, Answer>();
  return (key, find) => {
    if (answers.has(key)) return answers.get(key)!;
    const answer = find();
    if (answers.size >= REMEMBERED) answers.clear();
    answers.set(key, answer);
    return answer;
  };
}
