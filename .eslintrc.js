// Each package has its own rules. These cover the plain JavaScript outside the packages.
module.exports = {
  root: true,
  overrides: [
    {
      files: ['./*.js', 'scripts/**/*.js'],
      extends: 'eslint:recommended',
      env: { node: true, es2022: true },
    },
    {
      files: ['catalog/microfrontends/**/*.js'],
      extends: 'eslint:recommended',
      env: { browser: true, es2022: true },
      parserOptions: { sourceType: 'module' },
    },
  ],
};
