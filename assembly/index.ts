// The innermost loops, in AssemblyScript. `src/columns/workspace.ts` loads them.
export { joinTree, searchTree } from './addr';
export { descendCuts, newCuts, setCut } from './cuts';
export { copyTexts, dictionarySize, internAll, internCells, newDictionary, textBytes } from './dictionary';
export { encodeBinaryRows, encodedEnd, encodeRows } from './encoder';
export { addIdWord, screenIds } from './ids';
export { unlz4, unsnappy } from './read/inflate';
export { countLevel, findTexts, isOneRun, spreadCodes, unpackDeltas, unpackRuns } from './read/pages';
export * from './read/typed-cells';
export { findNewKey, forgetKeys } from './keys';
export { parseNumbers } from './numbers';
export { allocate, release, reset, shrinkLast } from './memory';
export { followCard, startMeetings } from './meetings';
export { endOfLine, scanObject } from './objects';
export { addPlateLetter, foldPlates } from './plates';
export { buildTree } from './r-tree';
export {
  appendRecords,
  gatherDoubles,
  gatherTexts,
  keepPass,
  newPartitions,
  placeRecords,
  readRecords,
} from './records';
export { linesScanned, scanRows, startScan, unfinishedAt } from './scanner';
export { sortDistinct } from './sort';
export { splitTimes } from './times';
export { splitWords } from './words';
export { packFlags, writeCodes, writeLevels } from './write/bits';
export { codeValues, findRange, plainSize, splitRows, writePlain } from './write/columns';
export { cellsOfRecords, featuresMade, recordsOfRows } from './write/features';
export { compressSnappy } from './write/snappy';
export { endHash, hashArea, hashStripes, startHash } from './xxh64';
