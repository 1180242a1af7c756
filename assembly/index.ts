// The loops that touch every byte of the input, in AssemblyScript. `src/table/workspace.ts` loads them.
export { copyTexts, dictionarySize, internCells, newDictionary, textBytes } from './dictionary';
export { allocate, reset, shrinkLast } from './memory';
export { appendRecords, keepPass, newPartitions, placeRecords, readRecords } from './records';
export { linesScanned, scanRows, startScan, unfinishedAt } from './scanner';
export { splitTimes } from './times';
