import {
  FLAGGER_KINDS,
  installStandInCrds,
  startApiServerStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import assert from 'node:assert';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { namespace } from '../catalog/__testUtils__/manifests';
import { standIns } from '../routes/__testUtils__/standIns';
import { canary, SECRET, target } from './__testUtils__/manifests';
import { readRecord } from './__testUtils__/record';
import { MOMENTS } from './__testUtils__/stories';
import { summaryOf } from './__testUtils__/summary';

const UID = /(?<="uid":")[^"]+/g;

/** Each moment gets a namespace and uids of its own, so that one cluster holds them all. */
const RECORDED = readRecord()
  .filter(it => it.moment)
  .map((line, index) => {
    const space = `${line.story}-${index}`;
    const text = JSON.stringify(line.objects)
      .replace(UID, uid => `${uid}-${index}`)
      .replaceAll(`"namespace":"${line.story}"`, `"namespace":"${space}"`);
    const objects = [
      namespace(space, { owner: 'retail' }),
      ...JSON.parse(text),
    ];
    return { ...line, space, objects };
  });

const recorded = (story: string, name: string) =>
  RECORDED.find(it => it.story === story && it.moment === name);

const ROLLED_BACK = recorded('flaky', 'rolled back');
const SUCCEEDED = recorded('steps', 'succeeded');
const AT_TRAFFIC_GATE = RECORDED.find(it => it.story === 'traffic-gate');

// `unheard` may not read Events, and `plain` and `later` have no Flagger.
const CLUSTERS = {
  staging: RECORDED,
  unheard: [ROLLED_BACK, SUCCEEDED, AT_TRAFFIC_GATE],
  plain: [],
  later: [],
};

const stack = catalogStack({
  clusters: Object.keys(CLUSTERS),
  on: {
    ...standIns,
    startCluster: ({ name }) =>
      startApiServerStandIn({
        name,
        objects: CLUSTERS[name].flatMap(it => it.objects),
      }),
  },
  async prepare() {
    const { staging, unheard, plain, later } = stack.clusters;
    await installStandInCrds(staging, FLAGGER_KINDS);
    await installStandInCrds(unheard, FLAGGER_KINDS);
    const roles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';
    for (const role of await unheard.admin.list(roles)) {
      const rules = role.rules?.filter(it => !it.resources.includes('events'));
      await unheard.admin.patch(role, { rules });
    }
    for (const { admin, name } of [plain, later])
      await admin.apply([
        namespace(name, { owner: 'retail' }),
        target(name, '1'),
      ]);
  },
});

/** Waits until the namespace has just one placement, which passes the check. */
function placementIn(cluster: string, { story, space }, check) {
  return waitFor(async () => {
    const here = (await stack.deployments(story)).placements.filter(
      it => it.cluster === cluster && it.namespace === space,
    );
    assert.deepEqual(
      here.map(it => it.name),
      ['web'],
    );
    check(here[0]);
    return here[0];
  });
}

const gapsOf = ({ gaps = [] }) =>
  gaps.filter(it => /Flagger/.test(it.title)).map(it => [it.title, it.state]);

describe('what the real Flagger did', () => {
  it.each(MOMENTS)('$story: $name', async ({ story, name, shows, routed }) => {
    const moment = recorded(story, name);
    const placement = await placementIn('staging', moment, it => {
      expect(summaryOf(it)).toMatchObject(shows);
      expect(gapsOf(it)).toEqual([]);
    });
    expect(moment).toMatchObject(routed === undefined ? {} : { routed });
    expect(placement.rollout).toMatchObject({
      provider: 'flagger',
      actions: [],
    });
    expect(JSON.stringify(placement)).not.toContain(SECRET);
  });

  it('had a secret to keep, in the Events of both failing webhooks', () => {
    const telling = RECORDED.filter(({ objects }) =>
      objects.some(it => it.message?.includes(SECRET)),
    );
    expect(new Set(telling.map(it => it.story))).toEqual(
      new Set(['webhook-error', 'config']),
    );
  });

  it('is one row of the Environments list at each moment, with the same health', async () => {
    await waitFor(async () => {
      const { items } = await stack.json(
        '/api/capstan/environments?limit=200&environment=staging',
      );
      const rows = items.map(it => [it.namespace, it.health]);
      expect(rows).toHaveLength(RECORDED.length);
      expect(rows).toEqual(
        expect.arrayContaining(
          MOMENTS.filter(it => it.shows.health).map(it => [
            recorded(it.story, it.name).space,
            it.shows.health,
          ]),
        ),
      );
      expect(JSON.stringify(items)).not.toContain(SECRET);
    });
  });
});

describe('without the right to read Events', () => {
  it('shows a failure, and that its cause cannot be read', () =>
    placementIn('unheard', ROLLED_BACK, it => {
      expect(summaryOf(it)).toMatchObject({
        health: 'degraded',
        message: expect.stringContaining("Only Flagger's Events"),
        serving: '1',
        failed: undefined,
        failures: [],
      });
      expect(gapsOf(it)).toEqual([["Flagger's Events", 'forbidden']]);
    }));

  it('names the gate at which a run may be waiting', () =>
    placementIn('unheard', AT_TRAFFIC_GATE, it =>
      expect(it).toMatchObject({
        health: 'progressing',
        message: expect.stringContaining('approval to go on (on-call)'),
      }),
    ));

  it('misses nothing between releases', () =>
    placementIn('unheard', SUCCEEDED, it => {
      expect(it).toMatchObject({ health: 'healthy', rollout: {} });
      expect(gapsOf(it)).toEqual([]);
    }));
});

describe('a cluster without Flagger', () => {
  const requestsTo = (cluster: string) =>
    stack.clusters[cluster]
      .requests()
      .filter(({ uri }) => /canar/i.test(uri))
      .map(({ resource, uri }) => [
        resource,
        new URL(uri, 'https://stand-in').searchParams.get('fieldSelector'),
      ]);

  it('gets no list or watch of it, and shows no gap', async () => {
    await stack.sourceState('plain', 'Canary', 'not-installed');
    await placementIn('plain', { story: 'plain', space: 'plain' }, it => {
      expect(it.rollout).toBeUndefined();
      expect(it.gaps).toBeUndefined();
    });
    expect(requestsTo('plain')).toEqual([]);
  });

  it('shows a Canary once Flagger is installed, and then asks only for its Events', async () => {
    const { later } = stack.clusters;
    await stack.sourceState('later', 'Canary', 'not-installed');
    await installStandInCrds(later, FLAGGER_KINDS);
    await later.admin.apply(canary('later'));
    await placementIn('later', { story: 'later', space: 'later' }, it =>
      expect(it).toMatchObject({
        health: 'progressing',
        message: 'Flagger has not taken up the Canary yet',
      }),
    );
    await waitFor(() =>
      expect(requestsTo('later')).toContainEqual([
        'events',
        'involvedObject.apiVersion=flagger.app/v1beta1,involvedObject.kind=Canary,reason=Synced',
      ]),
    );
  });
});
