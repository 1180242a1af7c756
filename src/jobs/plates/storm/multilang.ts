import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { linesOf } from '../../../io/streams.js';

// Storm's multilang protocol: JSON messages on standard input and output, each followed by a line "end".

export interface Tuple {
  readonly id: string;
  readonly stream: string;
  readonly tuple: unknown[];
}

interface Handshake {
  readonly pidDir: string;
  readonly context: { taskid: number; componentid: string; 'task->component': Record<string, string> };
}

async function* messages(): AsyncGenerator<unknown> {
  let text = '';
  for await (const lines of linesOf(process.stdin)) {
    for (const line of lines) {
      if (line !== 'end') text += `${line}\n`;
      else {
        yield JSON.parse(text);
        text = '';
      }
    }
  }
}

/** One task of a shell bolt. Tuples gather while it works, and heartbeats are answered at once. */
export class Bolt {
  private arrived: Tuple[] = [];
  private unsent = '';
  private wake = (): void => {};

  /** `index` is its place among the `count` tasks of its component. */
  private constructor(
    readonly index: number,
    readonly count: number,
  ) {}

  static async connect(): Promise<Bolt> {
    const incoming = messages();
    const { pidDir, context } = (await incoming.next()).value as Handshake;
    const tasks = Object.entries(context['task->component']).filter(
      ([, name]) => name === context.componentid,
    );
    const bolt = new Bolt(tasks.filter(([task]) => Number(task) < context.taskid).length, tasks.length);
    writeFileSync(join(pidDir, String(process.pid)), '');
    bolt.send({ pid: process.pid });
    // Without Storm nothing can be acknowledged, so there is nothing to finish.
    void bolt.listen(incoming).finally(() => process.exit());
    return bolt;
  }

  /** The tuples that have come. It waits a moment for some. */
  async take(): Promise<Tuple[]> {
    let timer: NodeJS.Timeout | undefined;
    if (this.arrived.length === 0)
      await new Promise<void>((resolve) => (timer = setTimeout((this.wake = resolve), 200)));
    clearTimeout(timer);
    await new Promise((resolve) => setImmediate(resolve));
    return this.arrived.splice(0);
  }

  emit(tuple: unknown[], anchor?: Tuple): void {
    this.send({ command: 'emit', tuple, anchors: anchor ? [anchor.id] : [], need_task_ids: false });
  }

  ack({ id }: Tuple): void {
    this.send({ command: 'ack', id });
  }

  readonly warn = (text: string): void => this.send({ command: 'log', msg: text, level: 3 });

  /** Shows the cause in Storm's UI. Storm then starts the worker again. */
  crash(text: string): void {
    this.send({ command: 'error', msg: text });
    setImmediate(() => process.stdout.write('', () => process.exit(1)));
  }

  private async listen(incoming: AsyncIterable<unknown>): Promise<void> {
    for await (const message of incoming as AsyncIterable<Tuple>) {
      if (message.stream === '__heartbeat') this.send({ command: 'sync' });
      // A cluster may be set to send every bolt ticks.
      else if (message.stream === '__tick') this.ack(message);
      else if (message.id !== undefined) this.arrived.push(message);
      this.wake();
    }
  }

  private send(message: object): void {
    if (this.unsent === '') {
      process.nextTick(() => {
        process.stdout.write(this.unsent);
        this.unsent = '';
      });
    }
    this.unsent += `${JSON.stringify(message)}\nend\n`;
  }
}
