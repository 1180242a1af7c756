import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { type CitytraceError, inputError } from '../../errors.js';
import { raceAbort } from '../../io/abort.js';
import { linesOf } from '../../io/streams.js';
import { diagnose } from './submit.js';

const LOG_TAIL = 2 ** 16;
const STOP_MILLISECONDS = 15_000;
const NO_EXECUTORS =
  'Still waiting for executors. Check that the workers are up, and have free cores and room for spark.executor.memory.';

async function* repliesOn(socket: Socket): AsyncGenerator<string, void> {
  try {
    for await (const lines of linesOf(socket)) yield* lines;
  } catch {
    // A broken connection ends the lines, and the caller reports what Spark last logged.
  }
}

export function sparkError(report: string): CitytraceError {
  const error = inputError(diagnose(report));
  error.stack = `${error.message}\n${report}`;
  return error;
}

/** `spark-submit` running `spark/bridge.py`, and the requests to it. They are answered one at a time. */
export class Bridge {
  onProgress: (fraction: number, warning?: string) => void = () => {};
  private readonly server = createServer();
  private readonly connected: Promise<{ socket: Socket; lines: AsyncGenerator<string, void> }>;
  private child?: ChildProcess;
  private exited: Promise<unknown> = Promise.resolve();
  private log = '';
  private waits = 0;
  private turn: Promise<void> = Promise.resolve();
  private readonly sockets: Socket[] = [];

  constructor(
    private readonly command: string[],
    private readonly signal?: AbortSignal,
  ) {
    this.connected = this.connect();
    this.connected.catch(() => {});
  }

  async call<Reply = void>(action: string, values: object = {}): Promise<Reply> {
    const before = this.turn;
    let finish = (): void => {};
    this.turn = new Promise((resolve) => (finish = resolve));
    try {
      const { socket, lines } = await raceAbort(
        before.then(() => this.connected),
        this.signal,
      );
      socket.write(`${JSON.stringify({ do: action, ...values })}\n`);
      for (;;) {
        const { value: line } = await raceAbort(lines.next(), this.signal);
        if (line === undefined) throw await this.lastWords();
        if (line[0] === 'D') return JSON.parse(line.slice(1)) as Reply;
        if (line[0] === 'E') throw this.explain(JSON.parse(line.slice(1)) as string);
        this.onProgress(Number(line.slice(1)));
      }
    } finally {
      finish();
    }
  }

  /** Closing the socket ends the driver, whatever it is doing, and with it the application. */
  async close(): Promise<void> {
    this.server.close();
    const { child } = this;
    if (this.sockets.length === 0) this.signalGroup('SIGTERM');
    for (const socket of this.sockets) socket.destroy();
    const late = await Promise.race([
      this.exited.then(() => false),
      setTimeout(STOP_MILLISECONDS, true, { ref: false }),
    ]);
    if (late && child) this.signalGroup('SIGKILL');
  }

  private signalGroup(signal: NodeJS.Signals): void {
    if (this.child?.pid && this.child.exitCode === null && this.child.signalCode === null)
      process.kill(-this.child.pid, signal);
  }

  private async connect(): Promise<{ socket: Socket; lines: AsyncGenerator<string, void> }> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    const secret = randomBytes(16).toString('hex');
    const port = String((this.server.address() as AddressInfo).port);
    const env = {
      ...process.env,
      CITYTRACE_BRIDGE_PORT: port,
      CITYTRACE_BRIDGE_SECRET: secret,
      CITYTRACE_KEY: undefined,
      PYTHONDONTWRITEBYTECODE: '1',
    };
    // In a group of its own, so that Ctrl-C reaches it only through `close`.
    const child = (this.child = spawn(this.command[0], this.command.slice(1), {
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    }));
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => this.hear(text));
    }
    this.exited = once(child, 'exit').catch((error) => (this.log += `\n${String(error)}`));

    return new Promise((resolve, reject) => {
      void this.exited.then(async () => reject(await this.lastWords()));
      this.server.on('connection', (socket) => {
        this.sockets.push(socket);
        const lines = repliesOn(socket);
        void lines
          .next()
          .then(({ value }) => (value === secret ? resolve({ socket, lines }) : socket.destroy()));
      });
    });
  }

  private hear(text: string): void {
    this.log = (this.log + text).slice(-LOG_TAIL);
    // Spark says this every 15 seconds. Once is usual on a busy cluster.
    if (text.includes('has not accepted any resources') && ++this.waits === 2)
      this.onProgress(0, NO_EXECUTORS);
  }

  /** When Spark's context has stopped, only the log says why. */
  private explain(report: string): CitytraceError {
    return sparkError(
      /stopped SparkContext|SparkContext was shut down/.test(report) ? `${this.log}\n${report}` : report,
    );
  }

  private async lastWords(): Promise<CitytraceError> {
    await Promise.race([this.exited, setTimeout(STOP_MILLISECONDS, undefined, { ref: false })]);
    await setTimeout(50);
    return sparkError(this.log);
  }
}
