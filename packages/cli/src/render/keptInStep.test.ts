import { load } from 'js-yaml';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseParameters } from '../options';
import { SETTINGS } from '../settings';
import { help } from './command';
import { RENDER_OPTIONS } from './options';

const read = path =>
  readFileSync(resolve(__dirname, '../../../..', path), 'utf8');
const deployed = (name): any => load(read(`deploy/argocd/${name}.yaml`));

it('announces exactly the parameters that render takes, and discovers nothing', () => {
  const parameters = Object.entries<any>(RENDER_OPTIONS)
    .filter(([, option]) => option.title)
    .map(([name, { title, type, help: tooltip }]) => ({
      name,
      title,
      tooltip,
      ...(type === 'boolean' && { itemType: type }),
      ...(['array', 'map'].includes(type) && { collectionType: type }),
    }));
  expect(deployed('plugin').spec).toEqual({
    generate: { command: ['capstan', 'render'] },
    parameters: { static: parameters },
  });
});

it('has the same sidecar in the patch and in the Helm values', () => {
  const { containers, volumes } =
    deployed('repo-server-patch').spec.template.spec;
  expect(deployed('helm-values').repoServer).toEqual({
    extraContainers: containers,
    volumes,
  });
  for (const { name } of containers[0].env)
    expect(SETTINGS).toHaveProperty(name);
});

it("accepts the example Application's parameters", () => {
  const ARGOCD_APP_PARAMETERS = JSON.stringify(
    deployed('application').spec.source.plugin.parameters,
  );
  expect(
    parseParameters(RENDER_OPTIONS, { ARGOCD_APP_PARAMETERS }, 'refuse'),
  ).toMatchObject({ environment: 'production' });
});

it('explains every option and setting in the help and the manual', () => {
  const manual =
    read('docs/reference/cli.md') + read('docs/reference/argocd.md');
  const flags = Object.keys(RENDER_OPTIONS).map(name => `--${name}`);
  const unexplained = [...flags, ...Object.keys(SETTINGS)].filter(
    name => !help().includes(name) || !manual.includes(`\`${name}`),
  );
  expect(unexplained).toEqual([]);
});
