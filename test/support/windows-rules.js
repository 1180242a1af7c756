// Loaded before the command. It refuses what Windows refuses and other systems allow.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, dirname, join, resolve } from 'node:path';

const { openSync, closeSync, renameSync, ftruncateSync } = fs;
const opened = new Map();
const refuse = (call, code = 'EPERM') => {
  throw Object.assign(new Error(`${code}: operation not permitted, ${call}`), { code });
};
/** Excel leaves such a file beside one that it has open. */
const isInExcel = (path) => fs.existsSync(join(dirname(String(path)), `~$${basename(String(path))}`));
/** A virus scanner holds a new file for the first few tries. */
let scans = 3;

Object.assign(fs, {
  openSync(path, flags, mode) {
    if (flags === 'r+' && isInExcel(path)) refuse('open', 'EBUSY');
    const descriptor = openSync(path, flags, mode);
    opened.set(descriptor, { path: resolve(String(path)), flags });
    return descriptor;
  },
  closeSync(descriptor) {
    opened.delete(descriptor);
    closeSync(descriptor);
  },
  renameSync(from, to) {
    if (isInExcel(to) || (/scanned/.test(to) && scans-- > 0)) refuse('rename');
    if ([...opened.values()].some(({ path }) => path === resolve(to))) refuse('rename');
    renameSync(from, to);
  },
  ftruncateSync(descriptor, length) {
    if (/^a/.test(opened.get(descriptor)?.flags)) refuse('ftruncate');
    ftruncateSync(descriptor, length);
  },
});
syncBuiltinESMExports();
