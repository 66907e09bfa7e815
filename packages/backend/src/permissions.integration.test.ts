import {
  startBackstage,
  startGitServer,
  waitFor,
} from '@capstan-gitops/devcluster';

const entities = [
  ['Group', 'cooks', { type: 'team', children: [] }],
  ['User', 'cook', { memberOf: ['cooks'] }],
  ['User', 'diner', { memberOf: [] }],
  [
    'Component',
    'oven',
    { type: 'service', lifecycle: 'production', owner: 'cooks' },
  ],
].map(([kind, name, spec]) => ({
  apiVersion: 'backstage.io/v1alpha1',
  kind,
  metadata: { name },
  spec,
}));

describe("the host's permission policy", () => {
  let git;
  let backstage;
  let config;

  beforeAll(async () => {
    const file = entities.map(it => JSON.stringify(it)).join('\n---\n');
    git = await startGitServer({ files: { 'all.yaml': file } });
    config = {
      // Other suites start the host without this.
      host: { redactSecrets: true },
      backend: { reading: { allow: [{ host: git.host }] } },
      catalog: {
        locations: [{ type: 'url', target: git.fileUrl('all.yaml') }],
      },
    };
    backstage = await startBackstage({ config, capstan: false });
    await waitFor(async () => {
      const response = await backstage.fetch('/api/catalog/entities');
      const names = (await response.json()).map(it => it.metadata.name);
      return entities.every(it => names.includes(it.metadata.name));
    });
  });
  afterAll(() => Promise.all([backstage?.stop(), git?.stop()]));

  async function decide(user, name, action) {
    const permission = {
      type: 'resource',
      resourceType: 'catalog-entity',
      name,
      attributes: { action },
    };
    const response = await backstage.fetch('/api/permission/authorize', {
      method: 'POST',
      token: await backstage.signIn(user),
      body: JSON.stringify({
        items: [{ id: '1', permission, resourceRef: 'component:default/oven' }],
      }),
    });
    return (await response.json()).items[0].result;
  }

  it('lets everyone read, and only owners act', async () => {
    expect(await decide('diner', 'capstan.entity.read', 'read')).toBe('ALLOW');
    expect(await decide('diner', 'capstan.any.action', 'update')).toBe('DENY');
    expect(await decide('stranger', 'capstan.any.action', undefined)).toBe(
      'DENY',
    );
    expect(await decide('cook', 'capstan.any.action', 'update')).toBe('ALLOW');
  });

  it('lets only owners read with host.ownersOnly', async () => {
    await backstage.restart({
      config: [config, { host: { ownersOnly: true } }],
    });
    expect(await decide('diner', 'capstan.entity.read', 'read')).toBe('DENY');
    expect(await decide('diner', 'catalog.entity.read', 'read')).toBe('ALLOW');
    expect(await decide('cook', 'capstan.entity.read', 'read')).toBe('ALLOW');
  });

  it('stops with the cause when its config is wrong', async () => {
    await expect(
      backstage.restart({ config: { host: { ownersOnly: 'perhaps' } } }),
    ).rejects.toThrow(/Backstage ended \(exit code 1\)[^]*host\.ownersOnly/);
  });
});
