import { ByteBuffer } from '../../../columns/bytes.js';
import { IntList } from '../../../columns/lists.js';
import { Random } from '../../../columns/random.js';
import { groupByKey } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import { midnight } from '../../../columns/time/calendar.js';
import { DAY, SECOND } from '../../../columns/time/units.js';
import { columnsOf } from '../../../command/spec.js';
import { type OutputColumn, RowEncoder, type RowFormat } from '../../../formats/encode/encoder.js';
import { GENERATE_METRO } from '../specs.js';
import type { City } from './city.js';
import type { Riders } from './riders.js';

/** All text, as some of the cells are broken on purpose. */
export const TAP_COLUMNS: OutputColumn[] = columnsOf(GENERATE_METRO).map((column) => ({
  ...column,
  isCarried: column.name === 'time',
}));

const FIRST_DAY = midnight(2018, 9, 1);
const HOUR = 3600;
/** A day's taps are written once no later day can have an earlier one. */
const DAY_END = 28 * HOUR;

const TYPES = ['地铁入站', '地铁出站', '巴士', '充值', '消费'];
const [ENTRY, EXIT, BUS] = [0, 1, 2];
/** The ways to write a station. The garbled one is a misspelling that only a stations file can mend. */
const SPELLINGS = [
  (name: string) => name,
  (name: string) => `${name}站`,
  (name: string) => ` ${name} `,
  (name: string) => `?${name.slice(1)}`,
  () => '',
  () => '-',
  (_: string, station: number) => `M${200 + station}`,
];
const [PLAIN, SUFFIXED, PADDED, GARBLED, EMPTY, DASH, BUS_ROUTE] = SPELLINGS.keys();
const [NO_CARD, BAD_TIME] = [1, 2];

export interface LogSettings {
  readonly days: number;
  readonly seed: number;
  /** The share of taps that the gates fail to record. */
  readonly missing: number;
  /** In microseconds. */
  readonly clock?: number;
  readonly gates?: number;
}

/** Turns riders' plans into the rows that gates would record, dirt included. */
export class TapLog {
  rows = 0;
  private seconds = new IntList();
  private cards = new IntList();
  /** The station's spelling, then the type, and the gate above two bits of damage, in bytes from the third down. */
  private details = new IntList();
  private readonly random: Random;

  constructor(
    private readonly city: City,
    private readonly riders: Riders,
    private readonly ids: Texts,
    private readonly settings: LogSettings,
  ) {
    this.random = new Random(settings.seed, 5);
  }

  /** In time order. */
  *chunks(format: RowFormat, onDay: (day: number) => void): Generator<Uint8Array> {
    const stations = Texts.from(SPELLINGS.flatMap((spell) => this.city.names.map(spell)));
    const [types, broken] = [Texts.from(TYPES), Texts.from(['', '0000-00-00 00:00:00'])];
    const { clock = SECOND, gates } = this.settings;
    const out = new ByteBuffer();
    const row = new RowEncoder(out, format);
    for (let day = 0; day < this.settings.days; day++) {
      for (let card = 0; card < this.riders.count; card++) this.liveDay(card, day);
      const [seconds, cards, details] = [this.seconds.contents(), this.cards.values, this.details.values];
      [this.seconds, this.cards, this.details] = [new IntList(), new IntList(), new IntList()];
      for (const tap of groupByKey(seconds, DAY_END + 2 * HOUR).order) {
        if (seconds[tap] >= DAY_END && day + 1 < this.settings.days) {
          this.push(seconds[tap] - 24 * HOUR, cards[tap], details[tap]);
          continue;
        }
        const damage = details[tap] & 3;
        if (damage === NO_CARD) row.text(broken, 0);
        else row.text(this.ids, cards[tap]);
        if (damage === BAD_TIME) row.text(broken, 1);
        else row.time(FIRST_DAY + day * DAY + seconds[tap] * SECOND - ((seconds[tap] * SECOND) % clock));
        row.text(stations, details[tap] >> 16).text(types, (details[tap] >> 8) & 0xff);
        if (gates) row.integer(1 + ((details[tap] & 0xff) >> 2));
        row.end();
        this.rows++;
        if (out.length < 2 ** 20) continue;
        yield out.contents().slice();
        out.length = 0;
      }
      onDay(day);
    }
    yield out.contents();
  }

  private liveDay(card: number, day: number): void {
    const { random, riders, city } = this;
    const home = riders.homes[card];
    const trip = (origin: number, destination: number, entered: number, exited: number, place = 0): void => {
      const gate = Math.floor(place * (this.settings.gates ?? 0));
      this.tap(card, entered, origin, ENTRY, gate);
      this.tap(card, exited, destination, EXIT, gate);
    };
    if (random.chance(0.03)) {
      const type = random.chance(0.8) ? BUS : BUS + 1 + random.below(2);
      this.push(
        6 * HOUR + random.below(16 * HOUR),
        card,
        this.detail(home, type === BUS ? BUS_ROUTE : PLAIN, type, 0),
      );
    }
    if (riders.commutes(card) || !random.chance(0.003)) return riders.plan(card, day, trip);

    // A day that the rules drop: in and out at one station, all day inside, or across the day's start.
    const [away, minute] = [city.destinationFrom(home, random), random.below(600)];
    const oddity = random.below(3);
    if (oddity === 0) trip(home, home, 12 * HOUR + minute, 12.5 * HOUR + minute);
    else if (oddity === 1) trip(home, away, 5 * HOUR + minute, 23.5 * HOUR + minute);
    else trip(home, away, 27.7 * HOUR + minute, 28.2 * HOUR + minute);
  }

  private tap(card: number, second: number, station: number, type: number, gate: number): void {
    const { random } = this;
    // Every tap draws alike, so that a change of `missing` removes taps and alters no others.
    const [loss, dirt] = [random.next(), 10_000 * random.next()];
    if (loss < this.settings.missing) return;
    const spelling =
      dirt < 10
        ? EMPTY
        : dirt < 15
          ? DASH
          : dirt < 16
            ? GARBLED
            : dirt < 30
              ? PADDED
              : dirt < 530
                ? SUFFIXED
                : PLAIN;
    const detail =
      this.detail(station, spelling, type, dirt > 9999 ? NO_CARD : dirt > 9998 ? BAD_TIME : 0) | (gate << 2);
    this.push(second, card, detail);
    if (dirt > 5000 && dirt < 5030) this.push(second, card, detail);
  }

  private detail(station: number, spelling: number, type: number, damage: number): number {
    return ((spelling * this.city.names.length + station) << 16) | (type << 8) | damage;
  }

  private push(second: number, card: number, detail: number): void {
    this.seconds.push(second);
    this.cards.push(card);
    this.details.push(detail);
  }
}
