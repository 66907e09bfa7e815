// Run through `yarn jest`, which adds the Node flag that import() of ES modules needs.
const unusedPackages = require('./scripts/lib/unusedPackages');

const swc = tsx => [
  '@swc/jest',
  {
    module: { ignoreDynamic: true },
    jsc: {
      target: 'es2022',
      parser: { syntax: 'typescript', tsx },
      transform: { react: { runtime: 'automatic' } },
    },
  },
];

const project = (displayName, testRegex, ignored = []) => ({
  displayName,
  testRegex,
  testPathIgnorePatterns: ['/node_modules/', ...ignored],
  testEnvironment: '<rootDir>/scripts/lib/testEnvironment.js',
  roots: ['<rootDir>/packages', '<rootDir>/plugins'],
  modulePathIgnorePatterns: ['<rootDir>/(packages|plugins)/[^/]+/dist/'],
  transform: { '\\.ts$': swc(false), '\\.tsx$': swc(true) },
  moduleNameMapper: {
    '\\.css$': 'jest-css-modules',
    [unusedPackages.source]: '<rootDir>/scripts/lib/unusedPackageStub.js',
  },
});

const integration = '\\.integration\\.test\\.ts$';
const browser = '\\.browser\\.test\\.ts$';

module.exports = {
  // Only a backstop: each wait has its own, shorter limit and a better message.
  testTimeout: 180_000,
  projects: [
    project('unit', '\\.test\\.tsx?$', [integration, browser]),
    project('integration', integration),
    project('browser', browser),
  ],
};
