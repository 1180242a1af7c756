import { compareText } from '../../../columns/bytes.js';
import { Clock } from '../../../columns/time/clock.js';
import { HOUR, SECOND } from '../../../columns/time/units.js';
import { distanceFor } from '../../../geo/distance.js';
import { mapOf } from '../../../report/marks.js';
import type { Row, Scatter, Section } from '../../../report/model.js';
import { reportOf, type Say, timeText, topOf } from '../../../report/report.js';
import type { Run } from '../../../run/run.js';
import type { Input } from '../../../table/spec.js';
import { formatCount, plural } from '../../../wording.js';
import { placeOf } from '../conflict-rows.js';
import { divideReads } from '../fewest-vehicles.js';
import { Network, type Sighting } from '../network.js';
import { splitKey } from '../read/plate.js';
import { evidenceOf, type ListedCase, reasonOf, type Wording } from '../scan/case-rows.js';
import type { CheckedParams } from '../scan/checked.js';

export const CASES_SHOWN = 100;
const TRAIL_READS_SHOWN = 2000;

export const strongest = (cases: ListedCase[]): ListedCase[] =>
  cases.sort((a, b) => b.score - a.score || compareText(a.key, b.key)).slice(0, CASES_SHOWN);

interface Scanned extends CheckedParams, Wording {
  readonly input: Input;
  readonly cases: ListedCase[];
  /** The reads of the plate that `--trail` asks for, by time. */
  readonly trail?: (Sighting & { key: string })[];
}

/** A plate's reads, each with its vehicle from 1, and what that division shows. */
interface Trail {
  readonly key: string;
  readonly reads: Sighting[];
  readonly numbers: number[];
  readonly finding: string;
}

function trailSections(
  say: Say,
  { roads, names, zone }: Scanned,
  { key, reads, numbers, finding }: Trail,
  lead: string,
): Section[] {
  const [clock, between, [plate]] = [new Clock(zone), distanceFor(roads.planar), splitKey(key)];
  const positionOf = ({ x, y, camera }: Sighting): number[] =>
    Number.isNaN(x) ? (roads.positions[camera]?.slice(0, 2) ?? []) : [x, y];
  const timeOf = ({ time }: Sighting): string => timeText(clock, time);
  const nameOf = (vehicle: number): string => say(`Vehicle ${vehicle}`, `车辆 ${vehicle}`);
  const columns = [say('Camera', '卡口'), say('Time', '时间')];
  const layers = [...new Set(numbers)].flatMap((vehicle) => {
    const own = reads.filter((read, at) => numbers[at] === vehicle && positionOf(read).length > 0);
    const [name, tone] = [nameOf(vehicle), vehicle - 1];
    const points = own.map((read) => ({
      paths: [positionOf(read)],
      weight: 0.2,
      cells: [placeOf(names, read), timeOf(read)],
    }));
    return [
      {
        name,
        tone,
        shape: 'line' as const,
        items: own.length > 1 ? [{ paths: [own.flatMap(positionOf)], weight: 0.2 }] : [],
      },
      { name, tone, shape: 'point' as const, columns, items: points },
    ];
  });
  const map = mapOf(roads.planar, layers);
  // Without positions, cameras are told apart by the order in which they first saw the plate.
  const isPlaced = reads.every((read) => positionOf(read).length > 0);
  const cameras = [...new Set(reads.map(({ camera }) => camera))];
  const [x, y] = positionOf(reads[0]);
  const items = reads.map((read, at): Scatter['items'][number] => {
    const [ownX, ownY] = positionOf(read);
    const away = isPlaced
      ? Math.round(between(x, y, ownX, ownY) / 10) / 100
      : cameras.indexOf(read.camera) + 1;
    return [
      clock.local(read.time) / 1000,
      away,
      nameOf(numbers[at]),
      `${placeOf(names, read)}\n${timeOf(read)}`,
    ];
  });
  const period = `${timeOf(reads[0])} – ${timeOf(reads.at(-1)!)}`;
  const chart: Section = {
    title: say(`${plate}: time and distance`, `${plate}：时间与距离`),
    caption: finding,
    isHalf: true,
    view: {
      kind: 'scatter',
      isTime: true,
      isJoined: true,
      x: say('Time', '时间'),
      y: isPlaced
        ? say('Distance from the first read (km)', '距首次过车点（km）')
        : say('Camera, in order of appearance', '卡口（按出现顺序）'),
      items,
    },
  };
  const caption = say(`${lead}, ${period}.`, `${lead}，${period}。`);
  return map
    ? [{ title: say(`${plate}: trails`, `${plate}：行驶轨迹`), caption, isHalf: true, view: map }, chart]
    : [{ ...chart, caption }];
}

const EVIDENCE = { conflicts: '冲突', jumps: '跳跃', looks: '两种外观' };

/** A conflict is shown with the reads of the hours around it. */
const AROUND_CONFLICT = 2 * HOUR;

function caseRow(say: Say, scanned: Scanned, found: ListedCase): Row {
  const {
    key,
    score,
    chance,
    conflicts: { strongest: conflict },
    days,
  } = found;
  const reads = found.reads.filter(
    ({ time }) => !conflict || Math.abs(time - conflict.to.time) <= AROUND_CONFLICT,
  );
  const finding = conflict
    ? say('No one car could have made all these reads in time.', '同一辆车不可能在这些时刻经过所有这些卡口。')
    : say(
        'One car had time for these reads, but two explain them far better.',
        '同一辆车来得及经过这些卡口，但两辆车的解释合理得多。',
      );
  return {
    cells: [
      splitKey(key).filter(Boolean).join(' · '),
      Math.round(score),
      Number((100 * chance).toFixed(2)),
      evidenceOf(found)
        .map((kind) => say(kind, EVIDENCE[kind]))
        .join(say(', ', '、')),
      days,
    ],
    detail: [
      { title: say('The reason', '理由'), caption: reasonOf(say, scanned, found) },
      ...trailSections(
        say,
        scanned,
        { key, reads, numbers: reads.map(({ car }) => car), finding },
        say('The reads around its strongest evidence', '最强证据前后的过车记录'),
      ),
    ],
  };
}

function askedSections(say: Say, scanned: Scanned): Section[] {
  const { trail = [] } = scanned;
  return [...new Set(trail.map(({ key }) => key))].sort(compareText).flatMap((key) => {
    const reads = trail.filter((read) => read.key === key).slice(0, TRAIL_READS_SHOWN);
    const lead =
      reads.length < TRAIL_READS_SHOWN
        ? say('All its reads', '全部过车记录')
        : say(
            `Its first ${formatCount(reads.length)} reads`,
            `最早的 ${formatCount(reads.length)} 条过车记录`,
          );
    const numbers = divideReads(new Network(scanned.roads, scanned.rule), reads);
    const finding =
      new Set(numbers).size > 1
        ? say(
            'No one car could have made all these reads in time.',
            '同一辆车不可能在这些时刻经过所有这些卡口。',
          )
        : say('One car could have made all these reads.', '这些过车记录可以来自同一辆车。');
    return trailSections(say, scanned, { key, reads, numbers, finding }, lead);
  });
}

function cameraSection(say: Say, { faulty }: Scanned): Section {
  const title = say('Cameras that need repair', '需要检修的卡口');
  if (faulty.length === 0)
    return {
      title,
      caption: say('No camera conflicts far more often than the others.', '没有冲突明显偏多的卡口。'),
      isHalf: true,
    };
  const items = faulty.map(({ name, hit, seen, hours, offset }) => ({
    cells: [
      name,
      hit,
      seen,
      hours ? say('For some hours', '部分时段') : say('Throughout', '全程'),
      offset === undefined ? null : offset / SECOND,
    ],
  }));
  return {
    title,
    caption: say(
      'Many plates conflict at these, so their clock or position is probably wrong.',
      '大量车牌在这些卡口发生冲突，其时钟或坐标很可能有误。',
    ),
    view: {
      kind: 'table',
      columns: [
        say('Camera', '卡口'),
        say('Plates in conflict', '冲突车牌数'),
        say('Plates seen', '经过车牌数'),
        say('When', '时段'),
        say('Clock ahead (s)', '时钟快（秒）'),
      ],
      items,
    },
  };
}

export function reportCases(run: Run, scanned: Scanned): void {
  const [report, { ledger }] = [reportOf(run), run];
  if (!report) return;
  const { say } = report;
  const { cases, conflicts, plates, clone, misread, camera, unclear } = ledger.counts;
  const items = strongest(scanned.cases).map((found) => caseRow(say, scanned, found));
  const ranked: Section = {
    title: say('The cases, strongest first', '嫌疑车牌（按强度排序）'),
    caption:
      topOf(say, items.length, cases, 'strongest', '最强') +
      say(
        'The score says how much better two cars explain the reads than one. Chance is the expected share of innocent plates down to that row. Choose a plate to see its reason and trails. A case is a lead, not proof: check the photographs.',
        '得分表示两辆车比一辆车更能解释过车记录的程度。误报率是截至该行预计的无辜车牌比例。选择车牌可查看理由和轨迹。嫌疑只是线索，不是证据：请核对抓拍照片。',
      ),
    view: {
      kind: 'table',
      columns: [
        say('Plate', '车牌'),
        say('Score', '得分'),
        say('Chance (%)', '误报率（%）'),
        say('Evidence', '证据'),
        say('Days', '天数'),
      ],
      items,
    },
  };
  const bars = [
    { label: say('A clone', '套牌'), value: clone, tone: 'second' as const },
    { label: say('A misread plate', '车牌误识'), value: misread },
    { label: say('A faulty camera', '卡口故障'), value: camera },
    { label: say('Unclear', '无法判断'), value: unclear, tone: 'muted' as const },
  ];
  const verdicts: Section = {
    title: say('What explains the conflicts', '冲突的原因'),
    caption: say(
      'A conflict is two reads of one plate, too far apart for the time between them.',
      '冲突指同一车牌的两次过车相距太远，在间隔时间内无法到达。',
    ),
    isHalf: true,
    view: { kind: 'bars', unit: say('conflicts', '冲突数'), bars },
  };
  report.tell('plates scan', [scanned.input], {
    title: say('Cloned plates', '套牌车'),
    headline:
      cases === 0
        ? say(
            `None of ${plural(plates, 'plate')} looks cloned.`,
            `${formatCount(plates)} 个车牌中未发现套牌嫌疑。`,
          )
        : say(
            `${formatCount(cases)} of ${plural(plates, 'plate')} may be cloned.`,
            `${formatCount(plates)} 个车牌中有 ${formatCount(cases)} 个有套牌嫌疑。`,
          ),
    figures: [
      [say('Cases', '嫌疑车牌'), cases],
      [say('Conflicts', '冲突数'), conflicts],
      [say('Plates', '车牌数'), plates],
      [say('Cameras to repair', '需检修的卡口'), scanned.faulty.length],
    ],
    sections: [
      ...askedSections(say, scanned),
      ...(cases > 0 ? [ranked] : []),
      ...(conflicts > 0 ? [verdicts] : []),
      ...(conflicts + scanned.faulty.length > 0 ? [cameraSection(say, scanned)] : []),
    ],
  });
}
