import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// Imports point down this list. Of the jobs, only the last two know others, apart from `setjoin`.
const layers =
  'cli library jobs report stream services run command table formats geo engine io columns'.split(' ');
const jobs = ['metro', 'setjoin', 'traces', 'dedupe', 'plates', 'parcels', 'inspect', 'demo'];

function forbid(folder, others, message) {
  const regex = `^(\\.\\./)+(${[...others.map((other) => `${other}/`), 'index\\.js'].join('|')})`;
  return {
    files: [`src/${folder}/**`],
    rules: { 'no-restricted-imports': ['error', { patterns: [{ regex, message }] }] },
  };
}

const above = (layer) => layers.slice(0, layers.indexOf(layer));
const importDirection = [
  ...layers.map((layer) => forbid(layer, above(layer), `Imports point down: ${layers.join(', ')}.`)),
  ...jobs
    .slice(0, -2)
    .map((job) =>
      forbid(
        `jobs/${job}`,
        [...above('jobs'), ...jobs.filter((other) => other !== job && other !== 'setjoin')],
        'A job imports only what is below it, and setjoin.',
      ),
    ),
];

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
      // The exported option types are interfaces that add nothing to what they derive from the specs.
      '@typescript-eslint/no-empty-object-type': ['error', { allowInterfaces: 'always' }],
      'no-console': 'error',
    },
  },
  {
    files: ['assembly/**/*.ts'],
    extends: [tseslint.configs.recommended],
    // AssemblyScript has 64-bit integers.
    rules: { 'no-loss-of-precision': 'off' },
  },
  importDirection,
);
