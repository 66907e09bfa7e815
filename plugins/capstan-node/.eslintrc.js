const config = require('@backstage/cli/config/eslint-factory')(__dirname);

// These providers prove the interfaces, so they get only what a stranger's module has.
config.overrides.push({
  files: ['src/providers/{flux,flagger}/*.ts'],
  excludedFiles: '*.test.ts',
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          '@capstan-gitops/core',
          '../*',
          '!../..',
          '!../../extensions',
          '../../extensions/*',
          '!../../extensions/providerApi',
        ],
      },
    ],
  },
});

module.exports = config;
