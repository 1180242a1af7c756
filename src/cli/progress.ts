import type { Say } from '../language/say.js';
import type { Progress } from '../run/options.js';
import { padded } from './chinese-help.js';

const WIDTH = 30;
const REDRAW_MILLISECONDS = 100;
const CLEAR_LINE = '\r\x1b[K';
const WRITING_STAGES = ['write', 'convert'];

/** One line on a terminal. Short runs never show it. */
export class ProgressBar {
  private drawnAt = performance.now();
  private visible = false;

  constructor(
    private readonly enabled: boolean,
    /** Rows that go to the same terminal must not be drawn over. */
    private readonly hideWhileWriting: boolean,
    private readonly say: Say,
  ) {}

  readonly show = ({ stage, fraction }: Progress): void => {
    if (WRITING_STAGES.includes(stage) && this.hideWhileWriting) return this.clear();
    if (!this.enabled || (fraction && performance.now() - this.drawnAt < REDRAW_MILLISECONDS)) return;
    if (!this.visible && performance.now() - this.drawnAt < REDRAW_MILLISECONDS) return;
    const filled = '#'.repeat(Math.round(WIDTH * (fraction ?? 0))).padEnd(WIDTH, '.');
    const bar = fraction === undefined ? '…' : `[${filled}] ${Math.floor(100 * fraction)}%`;
    // The dots tell a stage from the same word elsewhere in the catalogue.
    process.stderr.write(`${CLEAR_LINE}${padded(this.say(`${stage}…`).slice(0, -1), 10)} ${bar}`);
    [this.visible, this.drawnAt] = [true, performance.now()];
  };

  clear(): void {
    if (this.visible) process.stderr.write(CLEAR_LINE);
    this.visible = false;
  }
}
