module.exports = require('@backstage/cli/config/eslint-factory')(__dirname, {
  rules: {
    'jest/expect-expect': [
      'error',
      {
        assertFunctionNames: [
          'expect*',
          'stack.eventually',
          'stack.gone',
          'uses',
        ],
      },
    ],
  },
  overrides: [
    {
      // These are the parts of one test file, so that one stack serves them all.
      files: ['**/__testUtils__/*Tests.ts'],
      rules: { 'jest/no-export': 'off' },
    },
  ],
});
