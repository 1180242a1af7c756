import type { CsvLines } from '../../../../formats/delimited/csv-lines.js';

/** The last column. It is empty for the file's own vehicle, and else names another. */
export const OTHER_VEHICLE = 'other_vehicle';

/** GPX times are in UTC, also where they do not say so. */
const instantOf = (time = ''): number => Date.parse(/(z|[+-]\d\d:?\d\d)$/i.test(time) ? time : `${time}Z`);

/** The tracks of a file are one vehicle, but for those that overlap an earlier one in time. */
export class GpxTracks {
  /** When each vehicle was on a track. */
  private readonly spans = new Map<string, [from: number, to: number][]>([['', []]]);
  private span: [number, number] = [Infinity, -Infinity];
  /** Undefined while only the rest of the track can show whose it is. Its rows wait until then. */
  private vehicle?: string;
  private waiting: (string | undefined)[][] = [];
  private latest = -Infinity;

  constructor(private readonly rows: CsvLines) {}

  /** The time comes first among the cells. */
  add(name: string, cells: (string | undefined)[]): void {
    const [time, { span }] = [instantOf(cells[0]), this];
    if (span[0] === Infinity && time >= this.latest) this.vehicle = this.spans.has(name) ? name : '';
    if (time < span[0]) span[0] = time;
    if (time > span[1]) span[1] = time;
    if (this.vehicle === undefined) this.waiting.push(cells);
    else this.rows.add([...cells, this.vehicle]);
  }

  /** Call it at the end of each track, with its name and its number. */
  close(name: string, number: number): void {
    const [from, to] = this.span;
    const isFree = (vehicle: string): boolean =>
      (this.spans.get(vehicle) ?? []).every(([start, end]) => to <= start || end <= from);
    const choices = this.spans.has(name) ? [name] : ['', name];
    const vehicle = this.vehicle ?? choices.find(isFree) ?? `${name}#${number}`;
    for (const cells of this.waiting) this.rows.add([...cells, vehicle]);
    if (!this.spans.has(vehicle)) this.spans.set(vehicle, []);
    this.spans.get(vehicle)!.push(this.span);
    this.latest = Math.max(this.latest, to);
    [this.span, this.vehicle, this.waiting] = [[Infinity, -Infinity], undefined, []];
  }
}
