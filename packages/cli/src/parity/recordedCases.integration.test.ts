import { cpSync } from 'node:fs';
import { join, relative } from 'node:path';
import {
  asArgo,
  capstan,
  folder,
  refusal,
  render,
} from '../__testUtils__/capstan';
import { SOURCE_OPTIONS } from '../sources';
import {
  APPLICATION,
  type Case,
  SIDECAR,
  withoutStamps,
} from './__testUtils__/Case';
import { CASES } from './__testUtils__/cases';
import { readRecord } from './__testUtils__/record';
import { REPOSITORY } from './__testUtils__/repository';

const record = readRecord();
let repository;
beforeAll(() => {
  repository = folder(REPOSITORY);
});

/** The folder and the variables that Argo CD's plugin server gives. */
function sidecar({ path, parameters, application, subtree = '' }: Case) {
  const given = { ...APPLICATION, ...application };
  const root = subtree ? folder() : repository;
  if (subtree)
    cpSync(join(repository, subtree), root, {
      recursive: true,
      verbatimSymlinks: true,
    });
  return asArgo(root, relative(subtree, path), parameters, {
    ...SIDECAR,
    ARGOCD_APP_NAME: given.application,
    ARGOCD_APP_NAMESPACE: given.namespace,
    ARGOCD_APP_PROJECT_NAME: given.project,
    ARGOCD_APP_SOURCE_PATH: path,
    KUBE_VERSION: given.kubeVersion,
    KUBE_API_VERSIONS: given.apiVersions.join(),
  });
}

it.each(CASES.filter(it => !it.refusal))(
  "gives what Argo CD's built-in source gave for $name",
  example => {
    expect(render(sidecar(example)).map(withoutStamps)).toEqual(
      record.get(example.name),
    );
  },
);

it.each(CASES.filter(it => it.refusal))(
  'fails for $name, and says why',
  example => {
    expect(refusal(sidecar(example))).toMatch(example.refusal!);
    expect(record.get(example.name) === null).toBe(example.bothFail ?? false);
  },
);

it('has a case for every parameter of a source', () => {
  const compared = CASES.filter(it => !it.refusal).flatMap(it =>
    Object.keys(it.parameters ?? {}),
  );
  const missing = Object.entries<any>(SOURCE_OPTIONS).filter(
    ([name, { title }]) => title && !compared.includes(name),
  );
  expect(missing).toEqual([]);
});

describe('in a terminal', () => {
  const imageOf = (...args) =>
    render({ cwd: repository }, ...args)[0].spec.template.spec.containers[0]
      .image;
  const failure = (...args) =>
    refusal({ cwd: repository }, ['render', ...args]);

  it.each([
    ['$values/prod.yaml', 'names another source'],
    [
      '$ARGOCD_APP_NAME/*.yaml',
      'Variables are replaced only in plugin parameters',
    ],
  ])('does not take %s for a missing file', (path, message) => {
    expect(
      failure('apps/cart/chart', '-f', path, '--ignore-missing-value-files'),
    ).toContain(message);
  });

  it("applies a file's plugin.parameters, unless a flag overrules them", () => {
    expect(imageOf('updated-plugin')).toBe('cart:5');
    expect(imageOf('updated-plugin', '--images=cart:6')).toBe('cart:6');
    expect(failure('updated-env')).toContain('plugin.env would have no effect');
  });

  it("asks which Application's overrides to apply", () => {
    expect(failure('updated-overlay')).toContain('--app-name other');
    expect(imageOf('updated-overlay', '--app-name=other')).toBe('cart:4');
    expect(imageOf('updated-overlay', '--app-name=third')).toBe('cart:2');
  });

  it('refuses an override that it does not know', () => {
    const cwd = folder({ '.argocd-source.yaml': 'kustomize: {version: v4}' });
    expect(refusal({ cwd })).toContain(
      '.argocd-source.yaml: kustomize.version is not supported',
    );
  });

  it('says in a check that the overrides rule the plugin out', () => {
    const args = ['check', 'updated-chart', '--app-name=team_demo', '--strict'];
    expect(capstan(args, { cwd: repository })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(
        /argocd-source-team_demo.yaml\n.*WARN.*\n.*refuses its helm block/,
      ),
    });
  });
});
