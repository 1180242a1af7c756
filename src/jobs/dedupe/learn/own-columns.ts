import type { Traits } from './kinds.js';

// Some columns belong to the one person or firm, and others to its household or place. Someone who has moved still
// agrees in the first, and a relative only in the second.

const NAME = /name|given|first|last|姓|名/i;
const FAMILY_NAME = /sur|last|family|nach|^姓氏?$/i;
const PLACE = /addr|street|road|city|town|suburb|county|district|state|[路街省市区县镇村地址]/i;
const IDENTITY = /ssn|soc.?sec|passport|tax|national|id.?(card|n)|证|信用代码|注册号/i;

export const isFamilyName = (heading: string): boolean => FAMILY_NAME.test(heading);

/** Whether each column is the thing's own. In doubt it is, which can only leave pairs out. */
export function ownColumns(
  headings: readonly string[],
  traits: readonly Traits[],
  isPlaced: boolean,
): boolean[] {
  const names = [...traits.keys()].filter((at) => traits[at].kind === 'name' && !PLACE.test(headings[at]));
  const headed = names.filter((at) => NAME.test(headings[at]));
  const likely = names.filter((at) => !traits[at].hasNumbers && traits[at].impliedBy.length === 0);
  const isComplete = headed.some((at) => !isFamilyName(headings[at]));
  const chosen = isComplete ? headed : [...headed, ...likely].slice(0, isPlaced ? 1 : undefined);
  const own = traits.map(
    ({ kind }, at) =>
      kind === 'date' || (IDENTITY.test(headings[at]) && !traits[at].impliedBy.length) || chosen.includes(at),
  );
  return chosen.length > 0
    ? own
    : own.with(
        Math.max(
          0,
          traits.findIndex(({ kind }) => kind === 'name'),
        ),
        true,
      );
}
