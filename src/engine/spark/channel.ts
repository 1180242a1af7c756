import { readSync, writeSync } from 'node:fs';
import { ByteBuffer, textOf, utf8, viewOf } from '../../columns/bytes.js';

// Node's end of a pair of pipes to Java: to `Stage.java` on an executor, and to `Driver.java` where the job is
// submitted. Node asks and waits, so the cluster's files are read by the same synchronous code as local ones.

export const REQUESTS = { read: 1, put: 2, next: 3, emit: 4, report: 5 };

const BUFFER_BYTES = 2 ** 16;
/** Java holds this much of a file at a time. */
const LARGEST_READ = 2 ** 22;

/** The other end has gone. */
export class Closed extends Error {}

export class Channel {
  private readonly unsent = new ByteBuffer(2 * BUFFER_BYTES);
  private readonly received = new Uint8Array(BUFFER_BYTES);
  private unread = this.received.subarray(0, 0);
  private readonly number = viewOf(new Uint8Array(4));

  constructor(
    private readonly input: number,
    private readonly output: number,
    /** Makes an error of Java's report. */
    private readonly explain: (report: string) => Error = (report) => new Error(report),
  ) {}

  writeInt(value: number): this {
    const at = this.unsent.extend(4);
    this.unsent.view.setInt32(at, value);
    return this;
  }

  write(bytes: Uint8Array): this {
    if (this.unsent.length + bytes.length > BUFFER_BYTES) this.flush();
    if (bytes.length > BUFFER_BYTES) this.send(bytes);
    else this.unsent.appendAll(bytes);
    return this;
  }

  writeSized(bytes: Uint8Array): this {
    return this.writeInt(bytes.length).write(bytes);
  }

  readInt(): number {
    this.fill(new Uint8Array(this.number.buffer));
    return this.number.getInt32(0);
  }

  readText(): string {
    return textOf(this.fill(new Uint8Array(this.readInt())));
  }

  fill(target: Uint8Array): Uint8Array {
    this.flush();
    for (let filled = 0; filled < target.length;) {
      const lacking = target.length - filled;
      if (this.unread.length === 0 && lacking >= BUFFER_BYTES) {
        filled += this.receive(target.subarray(filled));
        continue;
      }
      if (this.unread.length === 0) this.unread = this.received.subarray(0, this.receive(this.received));
      const taken = this.unread.subarray(0, lacking);
      target.set(taken, filled);
      filled += taken.length;
      this.unread = this.unread.subarray(taken.length);
    }
    return target;
  }

  readAt(uri: string, offset: number, target: Uint8Array): number {
    let filled = 0;
    for (let count = LARGEST_READ; count === LARGEST_READ && filled < target.length; filled += count) {
      const place = new Uint8Array(8);
      viewOf(place).setFloat64(0, offset + filled);
      this.writeInt(REQUESTS.read).writeSized(utf8(uri)).write(place);
      count = this.writeInt(Math.min(LARGEST_READ, target.length - filled)).outcome();
      this.fill(target.subarray(filled, filled + count));
    }
    return filled;
  }

  put(local: string, attempt: string, uri: string): void {
    this.writeInt(REQUESTS.put);
    for (const name of [uri, local, attempt]) this.writeSized(utf8(name));
    this.outcome();
  }

  private outcome(): number {
    const count = this.readInt();
    if (count < 0) throw this.explain(this.readText());
    return count;
  }

  private flush(): void {
    this.send(this.unsent.contents());
    this.unsent.length = 0;
  }

  private send(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length;) at += writeSync(this.output, bytes, at);
  }

  private receive(target: Uint8Array): number {
    const count = readSync(this.input, target, 0, Math.min(target.length, 2 ** 30), null);
    if (count === 0) throw new Closed('Spark has stopped.');
    return count;
  }
}
