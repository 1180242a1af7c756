import type { ByteBuffer } from '../../../columns/bytes.js';
import type { Value } from '../../../formats/features/layer.js';
import { appendRecord, type RecordReader } from '../../../formats/features/records.js';
import type { Box } from '../../../geo/geometry.js';

export type Entry = Pick<RecordReader, 'key' | 'label' | 'copyTo'>;

class TextEntry implements Entry {
  readonly key: string;

  constructor(private readonly line: string) {
    this.key = line.slice(0, line.indexOf('\t'));
  }

  get label(): Value[] {
    const [code, box, codes] = this.line.split('\t', 3);
    return [code, codes, ...((JSON.parse(box) as Box | null) ?? [])];
  }

  copyTo(out: ByteBuffer): void {
    const [, , , wkb, values] = this.line.split('\t');
    appendRecord(
      out,
      this.label,
      wkb ? Buffer.from(wkb, 'base64') : undefined,
      JSON.parse(values) as Value[],
    );
  }
}

/** In format 1 an entry is a line. Between tabs: its code, its box, all its codes, WKB in base64, and the values. */
export const textEntriesIn = (page: Buffer): Entry[] =>
  page
    .toString('utf8', 0, page.length - 1)
    .split('\n')
    .map((line) => new TextEntry(line));
