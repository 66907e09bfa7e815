import { ConfigReader } from '@backstage/config';
import { readCapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import { parseManifests, repoPath } from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { addBuiltInProviders } from '.';

function providersUnder(rollouts) {
  const config = readCapstanConfig(new ConfigReader({ capstan: { rollouts } }));
  const providers = [];
  const add = provider => providers.push(provider);
  addBuiltInProviders(
    { addDeliveryProvider: add, addRolloutProvider: add },
    { config, mirror: {} },
  );
  return providers;
}

const rightsIn = rules =>
  rules.flatMap(({ apiGroups: [group], resources, verbs }) =>
    resources.flatMap(name => verbs.map(verb => `${verb} ${name}.${group}`)),
  );

const grantedBy = (...files) =>
  rightsIn(
    files
      .flatMap(file =>
        parseManifests(readFileSync(repoPath('deploy', file), 'utf8')),
      )
      .flatMap(({ rules = [] }) => rules),
  );

describe('the built-in providers', () => {
  it.each([
    [{}, ['argocd', 'flux', 'argo-rollouts', 'flagger']],
    [{ argocd: { enabled: false } }, ['flux', 'argo-rollouts', 'flagger']],
    [{ flux: { enabled: false } }, ['argocd', 'argo-rollouts', 'flagger']],
    [{ flagger: { enabled: false } }, ['argocd', 'flux', 'argo-rollouts']],
    [{ enabled: false }, []],
  ])('under the settings %j are %j', (rollouts, ids) =>
    expect(providersUnder(rollouts).map(({ id }) => id)).toEqual(ids),
  );

  it.each([
    ['rbac', ''],
    ['rbac-namespaced', '-namespaced'],
  ])('declare the rights that %s and its opt-ins grant', (folder, suffix) => {
    const providers = providersUnder({});
    const reads = providers
      .flatMap(it => [it.steeringKind ?? [], it.kinds].flat())
      .flatMap(({ group, plural }) => [
        `list ${plural}.${group}`,
        `watch ${plural}.${group}`,
      ]);
    expect(
      grantedBy(
        `${folder}/workloads.yaml`,
        `${folder}/rollouts.yaml`,
        `${folder}/flagger.yaml`,
        `${folder}/flux.yaml`,
      ),
    ).toEqual(expect.arrayContaining(reads));
    const optIns = ['rollout', 'argocd', 'flux'].map(
      it => `opt-in/${it}-actions${suffix}.yaml`,
    );
    expect(grantedBy(...optIns).sort()).toEqual(
      rightsIn(providers.flatMap(it => it.actions?.rules ?? [])).sort(),
    );
  });
});
