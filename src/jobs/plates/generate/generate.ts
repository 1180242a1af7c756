import { setTimeout } from 'node:timers/promises';
import { ByteBuffer } from '../../../columns/bytes.js';
import { Random } from '../../../columns/random.js';
import { groupByKey } from '../../../columns/sort.js';
import { Texts } from '../../../columns/texts.js';
import { midnight } from '../../../columns/time/calendar.js';
import { DAY, SECOND } from '../../../columns/time/units.js';
import { columnsOf, settle } from '../../../command/spec.js';
import { usageError } from '../../../errors.js';
import { type OutputColumn, RowEncoder } from '../../../formats/encode/encoder.js';
import type { Result } from '../../../run/options.js';
import { runJob } from '../../../run/run.js';
import { checkMap } from '../../../table/heading/roles.js';
import { readRoads } from '../read/roads.js';
import { CAMERAS } from '../read/tables.js';
import { GENERATE_PLATES, type GeneratePlatesOptions } from '../specs.js';
import { City, madeUpRoads } from './city.js';
import { COLOURS, makeFleet, MAKES, PLATE_TYPE, readPlate } from './fleet.js';
import { DAY_SECONDS, driveDay } from './traffic.js';
import { Truth } from './truth.js';

/** Without `cameras`, it also has `lon` and `lat`. */
export interface GeneratedRead {
  read: number;
  plate: string;
  plate_type: string;
  camera: string;
  time: string;
  make: string;
  colour: string;
  lon?: number;
  lat?: number;
}

const FIRST_DAY = midnight(2023, 12, 4);
/** How often a camera gets the make, or the colour, wrong. */
const WRONG_LOOKS = 0.05;

function clockErrorsOf(cameras: number, badShare: number, seed: number): Int32Array {
  const [errors, random] = [new Int32Array(cameras), new Random(seed, 4)];
  for (let left = Math.round(badShare * cameras); left > 0;) {
    const camera = random.below(cameras);
    if (errors[camera] === 0) [errors[camera], left] = [random.chance(0.5) ? 600 : -600, left - 1];
  }
  return errors;
}

/** Made-up reads in the order of their times, with known clones. The same options give the same bytes. */
export async function generatePlates(given: GeneratePlatesOptions = {}): Promise<Result<GeneratedRead>> {
  const options = settle(GENERATE_PLATES, given);
  const { vehicles, days, seed, rate } = options;
  if (rate !== undefined && typeof options.output === 'string')
    throw usageError('--rate makes a live stream, but -o writes a file only at the end. Use > FILE instead.');
  checkMap([CAMERAS], options.map);

  return runJob(options, async (run) => {
    const truthSink = options.truth === undefined ? undefined : run.sideSink('--truth', options.truth);
    const isMadeUp = options.cameras === undefined;
    const roads = isMadeUp ? madeUpRoads(seed) : await readRoads(run, options);
    const [city, fleet] = [
      new City(roads),
      makeFleet(vehicles, Math.ceil(options.clones * vehicles - 1e-9), seed),
    ];
    const clockErrors = clockErrorsOf(roads.cameras.length, options.badClocks, seed);
    const truth = truthSink && new Truth(roads, fleet.slice(vehicles));
    const counts = Object.assign(run.ledger.counts, { vehicles, clones: fleet.length - vehicles, reads: 0 });
    run.ledger.lists.faulty_cameras = roads.cameras.filter((_, camera) => clockErrors[camera] !== 0);

    const format = run.format([
      ...columnsOf(GENERATE_PLATES),
      ...(isMadeUp ? ['lon', 'lat'] : []).map((name): OutputColumn => ({ name, type: 'decimal' })),
    ]);
    const [names, plates, type, makes, colours] = [
      roads.cameras,
      fleet.map(({ plate }) => plate),
      [PLATE_TYPE],
      MAKES,
      COLOURS,
    ].map((texts) => Texts.from(texts));
    const [out, random] = [new ByteBuffer(), new Random(seed, 5)];
    const row = new RowEncoder(out, format);
    const look = (texts: Texts, own: number): number =>
      random.chance(WRONG_LOOKS) ? random.below(texts.count) : own;
    const write = (number: number, site: number, time: number): void => {
      const [vehicle, shown] = [fleet[number], readPlate(fleet[number], options.misreads, random)];
      if (shown === vehicle.plate && clockErrors[city.cameras[site]] === 0)
        truth?.note(vehicle, city.cameras[site], time);
      row.integer(++counts.reads);
      if (shown === vehicle.plate) row.text(plates, number);
      else row.string(shown);
      row.text(type, 0).text(names, city.cameras[site]).time(time);
      row.text(makes, look(makes, vehicle.make)).text(colours, look(colours, vehicle.colour));
      if (isMadeUp) row.decimal(city.positions[site][0], 6).decimal(city.positions[site][1], 6);
      row.end();
    };

    async function* chunks(): AsyncGenerator<Uint8Array> {
      const chunkReads = Math.min(2 ** 13, Math.ceil((rate ?? Infinity) / 50));
      let started: number | undefined;
      for (let day = 0; day < days; day++) {
        const {
          seconds,
          vehicles: numbers,
          sites,
        } = driveDay(city, fleet.length, day, seed, { ...options, clockErrors });
        const { order } = groupByKey(seconds.contents(), DAY_SECONDS);
        for (let from = 0; from < order.length; from += chunkReads) {
          started ??= performance.now();
          if (rate)
            await setTimeout(Math.max(0, started + (1000 * counts.reads) / rate - performance.now()), 0, {
              signal: run.signal,
            });
          out.length = 0;
          for (const at of order.subarray(from, from + chunkReads))
            write(numbers.values[at], sites.values[at], FIRST_DAY + day * DAY + seconds.values[at] * SECOND);
          run.progress({ stage: 'write', fraction: (day + from / order.length) / days });
          yield out.contents();
        }
      }
      await truth?.write(truthSink!);
    }
    return { format, rows: chunks(), isLive: rate === undefined || truth !== undefined };
  });
}
