import { ByteBuffer, copyInto } from './bytes.js';
import type { Cells } from './rows.js';
import { Scratch } from './workspace.js';

/** Gives one column of a batch texts that are made in JavaScript. They are good until the next batch. */
export class SpelledCells {
  private readonly spelled = new ByteBuffer();
  private readonly room = new Scratch();

  constructor(
    private readonly cells: Cells,
    private readonly textAt: (row: number) => string,
  ) {}

  fill(count: number): void {
    const [{ spelled, room, textAt }, { starts, ends }] = [this, this.cells];
    spelled.length = 0;
    for (let row = 0; row < count; row++) {
      spelled.appendText(textAt(row));
      ends[row] = spelled.length;
    }
    room.clear();
    const bytes = room.bytes(spelled.length);
    copyInto(bytes, 0, spelled.contents());
    for (let row = 0, start = bytes.byteOffset; row < count; start = ends[row++] += bytes.byteOffset)
      starts[row] = start;
  }
}
