import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Imports point one way. Each folder of src/ lists the folders that it may import.
const plumbing = ['services', 'run', 'report', 'vector', 'table', 'geo', 'engine', 'columns'];
const jobs = ['metro', 'setjoin', 'traces', 'dedupe', 'plates', 'parcels'];
const mayImport = {
  inspect: [...jobs, ...plumbing],
  cli: ['demo', 'inspect', ...jobs, ...plumbing],
  library: ['table'],
  demo: [...jobs, ...plumbing],
  metro: ['setjoin', ...plumbing],
  setjoin: plumbing,
  traces: plumbing,
  plates: plumbing,
  parcels: plumbing,
  dedupe: ['setjoin', ...plumbing],
  services: ['table', 'engine', 'columns'],
  report: ['table', 'geo', 'engine', 'columns'],
  run: ['report', 'vector', 'table', 'geo', 'engine', 'columns'],
  vector: ['table', 'geo', 'engine', 'columns'],
  table: ['geo', 'engine', 'columns'],
  geo: ['columns'],
  engine: ['columns'],
  columns: [],
};

const importDirection = Object.entries(mayImport).map(([folder, allowed]) => {
  const forbidden = Object.keys(mayImport).filter((other) => other !== folder && !allowed.includes(other));
  const regex = `^(\\.\\./)+(${[...forbidden.map((other) => `${other}/`), 'index\\.js'].join('|')})`;
  const message = `${folder}/ may import only: ${allowed.join(', ') || 'itself'}.`;
  return {
    files: [`src/${folder}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] },
  };
});

export default tseslint.config(
  { ignores: ['dist', '.cache', 'citytrace-demo'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { varsIgnorePattern: '^_$' }],
      'no-console': 'error',
    },
  },
  {
    files: ['assembly/*.ts'],
    extends: [tseslint.configs.recommended],
    // AssemblyScript has 64-bit integers.
    rules: { 'no-loss-of-precision': 'off' },
  },
  importDirection,
);
