import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** The workspaces that each workspace's source may import. */
const mayImport = {
  'packages/core': [],
  'packages/distance': ['core'],
  'packages/imaging': ['core', 'distance'],
  'packages/index': ['core', 'distance'],
  'packages/search': ['core', 'distance', 'index'],
  'packages/analysis': ['core', 'distance', 'index', 'search'],
  'packages/tables': ['core'],
  'packages/evaluation': ['core', 'distance', 'tables'],
  'apps/server': ['core', 'distance', 'imaging', 'index', 'search', 'analysis', 'tables', 'evaluation'],
  'apps/cli': ['core', 'distance', 'imaging', 'search', 'analysis', 'tables', 'evaluation', 'server'],
  'apps/dashboard': [],
};

const noInputOutput = {
  regex: '^(node:)?(fs|net|http|https|child_process|worker_threads)(/|$)',
  message: 'The distance package does no I/O, so that it runs in a browser too.',
};

const importRules = Object.entries(mayImport).map(([workspace, allowed]) => ({
  files: [`${workspace}/src/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            group: ['@kolmo/*', ...allowed.map((name) => `!@kolmo/${name}`)],
            message: 'Imports point from apps to packages, and among packages toward distance.',
          },
          { regex: '^(\\.\\./)+.*/(src|dist)/', message: 'Import another workspace by its name.' },
          ...(workspace === 'packages/distance' ? [noInputOutput] : []),
        ],
      },
    ],
  },
}));

export default defineConfig(
  globalIgnores(['**/dist', '**/out', '**/.next', '**/generated', '**/assembly', '**/next-env.d.ts']),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['**/src/**/*.{ts,tsx}', 'scripts/*.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
    },
  },
  {
    files: ['apps/server/src/{app,modules}/**'],
    // A backup copies every table, over a connection of its own.
    ignores: ['**/*repository.ts', 'apps/server/src/modules/backup/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'TaggedTemplateExpression:matches([tag.name="sql"], [tag.property.name=/Raw$/])',
          message: "SQL belongs in one of the module's repository files.",
        },
      ],
    },
  },
  { files: ['apps/dashboard/src/**'], extends: [reactHooks.configs.flat.recommended] },
  {
    files: ['**/test/**', '**/browser/**'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'ExpressionStatement > CallExpression[callee.object.name="fc"][callee.property.name="assert"]',
          message: 'Await it, or the property cannot fail its test.',
        },
      ],
    },
  },
  { files: ['**/*.{js,mjs}'], languageOptions: { globals: { process: 'readonly', URL: 'readonly' } } },
  importRules,
);
