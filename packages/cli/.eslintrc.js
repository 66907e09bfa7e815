module.exports = require('@backstage/cli/config/eslint-factory')(__dirname, {
  rules: {
    // Everything is bundled, so the published package has no dependencies.
    '@backstage/no-undeclared-imports': 'off',
    'jest/expect-expect': [
      'warn',
      { assertFunctionNames: ['expect', 'expect*', 'fc.assert'] },
    ],
  },
});
