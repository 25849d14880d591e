import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import { createNodeResolver, importX } from 'eslint-plugin-import-x';
import svelte from 'eslint-plugin-svelte';
import globals from 'globals';
import ts from 'typescript-eslint';

/** Imports run one way: each folder lists the folders that it may not reach. */
const layers = {
  worker: ['server', 'web'],
  'server/programs': ['api', 'cli', 'search', 'problems', 'models', 'store'],
  'server/models': ['api', 'cli', 'search', 'problems', 'programs', 'store'],
  'server/store': ['api', 'cli', 'search', 'problems'],
  'server/problems': ['api', 'cli', 'search'],
  'server/search': ['api', 'cli'],
  'server/api': ['cli', 'runner'],
  'server/runner': ['cli', 'search'],
  web: ['server', 'worker'],
};

/**
 * Within the search, each entry may import only those after it. This holds for types too, which `no-cycle` passes over.
 * An entry is a file or a folder.
 */
const searchOrder = [
  ...['reports', 'service.ts', 'create.ts', 'spending-cap.ts'],
  ...['run', 'loop', 'step', 'workbench', 'champion', 'duel', 'evaluate', 'model-calls', 'budget', 'stopping'].map(
    (file) => `engine/${file}.ts`,
  ),
  ...['presets.ts', 'strategy.ts', 'settings.ts', 'allocation', 'gates', 'operators', 'selection', 'memory'].map(
    (each) => `strategy/${each}`,
  ),
  ...['strategy/types.ts', 'strategy/island.ts', 'prompt'],
  ...['load', 'history', 'population', 'notes', 'candidate', 'usage'].map((file) => `history/${file}.ts`),
  ...['request.ts', 'halted.ts'],
].map((entry) => `server/search/${entry}`);

/** The store names the types of what it keeps, and the browser those of the API, whose `http.ts` it shares. */
const mayImportTypes = ['server/store', 'web'];

export default defineConfig(
  globalIgnores(['dist/', '.ramify/', 'test/fixtures/']),
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts', '.js'],
      'import-x/parsers': { '@typescript-eslint/parser': ['.ts'] },
      'import-x/resolver-next': [createNodeResolver()],
    },
    rules: {
      eqeqeq: 'error',
      'import-x/no-cycle': ['error', { ignoreExternal: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['{server,worker,web,problems}/**/*.ts'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    // Numeric code indexes arrays inside loops whose bounds the type checker cannot follow.
    files: ['problems/**', 'server/programs/regression/**', 'test/**'],
    rules: { '@typescript-eslint/no-non-null-assertion': 'off' },
  },
  {
    // A seed is offered more than it uses, for its children's sake.
    files: ['problems/*/seed.ts'],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { args: 'none' }] },
  },
  {
    files: ['web/**'],
    languageOptions: { globals: globals.browser, parserOptions: { parser: ts.parser } },
  },
  {
    files: ['server/search/**'],
    rules: {
      'import-x/no-restricted-paths': [
        'error',
        {
          zones: searchOrder.slice(1).map((target, index) => ({
            target,
            from: searchOrder.slice(0, index + 1),
            message: 'Imports run one way; see docs/architecture.md.',
          })),
        },
      ],
    },
  },
  Object.entries(layers).map(([folder, forbidden]) => ({
    files: [`${folder}/**`],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `^(\\.\\./)+(${forbidden.join('|')})/${folder === 'web' ? '(?!api/http.ts)' : ''}`,
              allowTypeImports: mayImportTypes.includes(folder),
              message: 'Imports run one way; see docs/architecture.md.',
            },
          ],
        },
      ],
    },
  })),
);
