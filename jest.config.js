const common = {
  testEnvironment: 'node',
  extensionsToTreatAsEsm: ['.ts'],
  // Sources name each other by their built names, as Node requires.
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'esnext' } }] },
  modulePathIgnorePatterns: ['/\\.next/'],
};

export default {
  testTimeout: 120_000,
  maxWorkers: '100%',
  projects: [
    {
      ...common,
      displayName: 'unit',
      testMatch: ['<rootDir>/{packages,apps}/*/test/**/*.test.ts', '<rootDir>/test/*.test.ts'],
    },
    { ...common, displayName: 'browser', testMatch: ['<rootDir>/apps/dashboard/browser/**/*.test.ts'] },
    { ...common, displayName: 'package', testMatch: ['<rootDir>/test/package/*.test.ts'] },
  ],
};
