import { listInstances, listResources, readSubject } from './resources';

const outage = { cluster: 'production', state: 'stale', reason: 'No answer' };
const entity = { kind: 'Component', metadata: { name: 'cart' } };

const cluster = (name, source) => ({
  name,
  isWatched: true,
  crds: () => new Map(),
  evidence: () => ({
    serviceVersions: [],
    subscriptions: [],
    extensions: [],
    compositionPackages: [],
    revisions: [],
    compositions: [],
    workloads: [],
  }),
  sources: topic => (topic === 'crds' ? [source] : []),
});

/** The CRDs tab of a component whose selector has found nothing, while production is down. */
async function tabWith(unsearched) {
  const services = {
    config: { workloads: { claims: [] }, operators: {} },
    names: { describe: () => [] },
    entities: { read: async () => ({ entity, placements: [] }) },
    workloads: { unsearchedFor: () => unsearched },
    operators: {
      clusters: () => [
        cluster('staging', { cluster: 'staging', state: 'live' }),
        cluster('production', outage),
      ],
      instances: { linkedTo: () => [], keysOf: () => [] },
      workloads: () => [],
    },
    subscriptions: { subscribe() {} },
    tenantLookup: { read: async () => ({ owningTeamOf() {} }) },
  };
  const subject = await readSubject(services, {}, entity.metadata);
  return listResources(services, subject);
}

it("reports a cluster that a component's selector could not search", async () => {
  expect(await tabWith([outage])).toMatchObject({
    clusters: ['production'],
    sources: [outage],
    gaps: [{ cluster: 'production', topic: 'crds', state: 'stale' }],
  });
});

it('leaves out a failing cluster that cannot hold the component', async () => {
  expect(await tabWith([])).toMatchObject({ clusters: [], gaps: [] });
});

it('does not say that there are no instances while their links cannot be read', async () => {
  const live = { cluster: 'staging', state: 'live', listed: true };
  const staging = {
    ...cluster('staging', live),
    crds: () => new Map([['a.example.com', {}]]),
    instanceSources: () => [live],
  };
  const gapsWith = async sources => {
    const services = { operators: { linkSources: () => sources } };
    const subject = { clusters: [staging], links: [] };
    return (await listInstances(services, subject, 'a.example.com')).gaps;
  };
  expect(await gapsWith([live])).toEqual([]);
  expect(
    await gapsWith([live, { ...outage, kind: 'Application' }]),
  ).toMatchObject([
    {
      cluster: 'staging',
      message: expect.stringContaining(
        'Application in production cannot be read',
      ),
    },
  ]);
});
