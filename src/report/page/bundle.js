// Bundles the script and the styles that every report carries, with the licences of the libraries in them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const settings = {
  bundle: true,
  minify: true,
  target: 'es2022',
  outdir: 'dist/report',
  legalComments: 'none',
  loader: { '.png': 'empty' },
  logLevel: 'warning',
};
const script = { ...settings, entryPoints: { page: 'src/report/page/main.ts' } };

const { metafile } = await build({ ...script, metafile: true, write: false });
const used = Object.entries(Object.values(metafile.outputs)[0].inputs).filter(
  ([, { bytesInOutput }]) => bytesInOutput > 0,
);
const folders = new Set(used.flatMap(([path]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const licences = [...folders].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split('node_modules/').at(-1)}: ${readFileSync(join(folder, file), 'utf8').replace(/\s+/g, ' ')}`;
});
await build({ ...script, footer: { js: `/*\n${licences.join('\n').replace(/\*\/|</g, '')}\n*/` } });
await build({ ...settings, entryPoints: { page: 'src/report/page/style.css' }, external: ['#default#VML'] });
