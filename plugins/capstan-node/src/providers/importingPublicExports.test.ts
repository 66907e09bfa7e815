import { Linter } from 'eslint';
import config from '../../.eslintrc';

const { rules } = config.overrides.find(it =>
  String(it.files).startsWith('src/providers/'),
);
const parserOptions = { ecmaVersion: 2022, sourceType: 'module' };
const linter = new Linter();

it.each([
  ['./kinds', true],
  ['../../extensions/providerApi', true],
  ['@capstan-gitops/backstage-plugin-capstan-common', true],
  ['yaml', true],
  ['..', false],
  ['../..', false],
  ['./../argocd', false],
  ['../../graph/GraphService', false],
  ['../../extensions/provider', false],
  ['@capstan-gitops/core/forms', false],
])("the linter's verdict on a provider that imports %s is %s", (path, isOk) => {
  const code = `import a from '${path}'; export * from '${path}'; import('${path}');`;
  expect(linter.verify(code, { parserOptions, rules })).toHaveLength(
    isOk ? 0 : 3,
  );
});
