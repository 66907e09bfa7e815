module.exports = require('@backstage/cli/config/eslint-factory')(__dirname, {
  // The demo is a terminal program.
  rules: { 'no-console': 'off' },
});
