import fc from 'fast-check';
import { fileWith } from '../support/files.js';
import { byBytes } from '../support/jobs.js';

export const clockOf = (second) =>
  new Date(Date.UTC(2023, 11, 4, 8) + 1000 * second).toISOString().slice(0, 19);

/** Cameras on a plane, each with one or two positions; perhaps sections; and reads in any order. */
export const world = fc.record({
  cameras: fc.array(
    fc.array(
      fc.tuple(fc.nat(20), fc.nat(20)).map((point) => point.map((step) => 500 * step)),
      { minLength: 1, maxLength: 2 },
    ),
    { minLength: 5, maxLength: 5 },
  ),
  sections: fc.array(fc.tuple(fc.nat(4), fc.nat(4), fc.nat(400)), { maxLength: 4 }),
  reads: fc.array(
    fc.record({
      plate: fc.constantFrom('AB1', 'A81', '冀C2'),
      type: fc.constantFrom('02', '02', '01'),
      camera: fc.nat(4),
      second: fc.nat(150).map((step) => 10 * step),
    }),
    { minLength: 1, maxLength: 60, size: 'max' },
  ),
});

/** The same with reads that come twice, and types that are missing: of one plate's only type, or of all. */
export const untidyWorld = (anyMayLackType) =>
  fc.tuple(world, fc.infiniteStream(fc.nat(5))).map(([given, dice]) => ({
    ...given,
    reads: given.reads
      .flatMap((read) => (dice.next().value === 0 ? [read, read] : [read]))
      .map((read) => {
        const type = read.plate === 'AB1' ? '02' : read.type;
        return {
          ...read,
          type: (anyMayLackType || read.plate === 'AB1') && dice.next().value < 2 ? '' : type,
        };
      }),
  }));

export const readLines = (reads) => [
  'read,plate,plate_type,camera,time',
  ...reads.map(({ id, plate, type, camera, second }, at) =>
    [id ?? `r${at}`, plate, type, `K${camera}`, clockOf(second)].join(),
  ),
];

export const sideFiles = ({ cameras, sections }) => ({
  cameras: fileWith(
    ['camera,x_m,y_m', ...cameras.flatMap((own, camera) => own.map((point) => `K${camera},${point}`))].join(
      '\n',
    ),
  ),
  sections: fileWith(
    ['from,to,min_seconds', ...sections.map(([from, to, seconds]) => `K${from},K${to},${seconds}`)].join(
      '\n',
    ),
  ),
});

export function conflict({ cameras, sections }, a, b) {
  const time = b.second - a.second + 30;
  const listed = sections.filter(([from, to]) => from === a.camera && to === b.camera);
  if (listed.length > 0) return listed.every((section) => time < section[2]);
  const distance = Math.min(
    ...cameras[a.camera].flatMap(([x, y]) => cameras[b.camera].map(([u, v]) => Math.hypot(x - u, y - v))),
  );
  return distance >= 1000 && distance / time > 50;
}

/** The reads that are kept, by vehicle and time, with the types that they are given. */
export const inOrder = (reads) =>
  reads
    .flatMap((read, at) => {
      const types = new Set(
        reads.filter(({ plate, type }) => plate === read.plate && type).map(({ type }) => type),
      );
      if (read.type === '' && types.size > 1) return [];
      return { id: `r${at}`, ...read, type: read.type || ([...types][0] ?? '') };
    })
    .sort(
      (a, b) =>
        byBytes(a.plate, b.plate) ||
        byBytes(a.type, b.type) ||
        a.second - b.second ||
        a.camera - b.camera ||
        byBytes(a.id, b.id),
    )
    .filter((read, at, all) =>
      ['plate', 'type', 'second', 'camera'].some((name) => read[name] !== all[at - 1]?.[name]),
    );

export const allConflicts = (given) =>
  inOrder(given.reads).flatMap((read, at, all) => {
    const last = all[at - 1];
    return last?.plate === read.plate && last.type === read.type && conflict(given, last, read)
      ? [`${last.id} ${read.id}`]
      : [];
  });

/** Tries every way of giving each read to a vehicle. */
export function fewestVehicles(given, reads, ends = []) {
  if (reads.length === 0) return ends.length;
  const [read, ...rest] = reads;
  const choices = [...ends.keys()]
    .filter((at) => !conflict(given, ends[at], read))
    .map((at) => ends.with(at, read));
  return Math.min(...[...choices, [...ends, read]].map((next) => fewestVehicles(given, rest, next)));
}
