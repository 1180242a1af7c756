import { usageError } from '../errors.js';
import type { Tiles } from './model.js';

const OPEN_STREET_MAP = 'https://tile.openstreetmap.org/{z}/{x}/{y}.png';

/** The host goes into the page's security policy, so it may have only a host's characters. */
const TEMPLATE = /^(https?:\/\/)(\{s\}\.)?([a-z\d.-]+(?::\d+)?)\/([^\s{}]|\{(z|x|-?y|r)\})*$/i;

export function tilesAt(url = OPEN_STREET_MAP): Tiles {
  const [, scheme, several, host] = TEMPLATE.exec(url) ?? [];
  if (!host || ![/\{z\}/, /\{x\}/, /\{-?y\}/].every((part) => part.test(url)))
    throw usageError(
      `--tiles: give an address with {z}, {x} and {y} in its path, such as ${OPEN_STREET_MAP}`,
    );
  return {
    url,
    host,
    origin: scheme + (several ? '*.' : '') + host,
    isOpenStreetMap: /(^|\.)openstreetmap\.org$/i.test(host),
  };
}
