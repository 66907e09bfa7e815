const config = require('@backstage/cli/config/eslint-factory')(__dirname);

// A selector's pattern cannot hold a slash, so `\W` stands for one.
const ownPackages = '^(\\.|@capstan-gitops)';
const allowed = [
  '^\\.\\W\\w+$',
  '^\\.\\.\\W\\.\\.\\Wextensions\\WproviderApi$',
  '^@capstan-gitops\\Wbackstage-plugin-capstan-common$',
].join('|');

// These providers prove the interfaces, so they get only what a stranger's module has.
config.overrides.push({
  files: ['src/providers/{flux,flagger,crossplane,kro}/**/*.ts'],
  excludedFiles: ['*.test.ts', '**/__testUtils__/**'],
  rules: {
    'no-restricted-syntax': [
      ...config.rules['no-restricted-syntax'],
      {
        selector: `[source.value=/${ownPackages}/][source.value!=/${allowed}/]`,
        message:
          'A provider imports only its own folder, ../../extensions/providerApi, capstan-common and libraries.',
      },
    ],
  },
});

config.overrides.push({
  files: ['src/infrastructure/*.test.ts'],
  rules: {
    'jest/expect-expect': [
      'warn',
      { assertFunctionNames: ['expect*', 'fc.assert'] },
    ],
  },
});

module.exports = config;
