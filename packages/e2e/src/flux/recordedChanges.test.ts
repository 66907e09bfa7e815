import { ConfigReader } from '@backstage/config';
import {
  builtInDeliveryProviders,
  readCapstanConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  advanceRecord,
  describeChange,
  witnessedWrite,
  workloadKinds,
} from '@capstan-gitops/core';
import { readRecord } from './__testUtils__/record';
import { commitOf, STEPS } from './__testUtils__/steps';

const config = readCapstanConfig(new ConfigReader({}));
const flux = builtInDeliveryProviders(config, { urlOf: () => '' }).find(
  it => it.id === 'flux',
);
const deployments = workloadKinds(config.workloads).find(
  it => it.kind === 'Deployment',
);
const STEP_OF = new Map(
  STEPS.filter(it => it.files).map(it => [commitOf(it.name), it.name]),
);

/**
 * Gives the real controllers' record to the provider and to the history. For each template
 * that a Deployment got, gives the step in which it did, and the revisions that are blamed.
 *
 * @param follows - Whether Flux's objects are watched all along, or listed after each step.
 */
function replay(follows: boolean): string[] {
  const held = new Map();
  const records = new Map();
  const objects = {
    get: ({ kind }, { name }) => held.get(`${kind} ${name}`),
    find: () => [],
  };
  let now = 0;

  function advance(record, observations = []) {
    const { declaration, ...identity } = record.workload;
    const workload = {
      ...identity,
      ...declaration,
      cluster: 'staging',
      group: 'apps',
      kind: 'Deployment',
    };
    const { object, cluster } = flux.read(workload, objects) ?? {};
    const history =
      object && flux.syncs(object, workload, { cluster, objects });
    const delivery = { history, isLive: true, title: 'Flux' };
    record.facts = {
      now,
      observations,
      revisions: () => [],
      delivery,
      seal: String,
    };
    record.versions = advanceRecord(record.versions, record.facts);
  }

  const changes = [];
  for (const { name: step, sightings } of readRecord()) {
    const changed = [];
    const unseen = new Map();
    for (const { key, cluster, object: raw } of sightings) {
      const kind = flux.kinds.find(it => it.kind === raw?.kind);
      const times =
        JSON.stringify(raw ?? '').match(/\d{4}-[\d-]+T[\d:]+Z/g) ?? [];
      now = Math.max(now, ...times.map(Date.parse));
      if (kind) {
        const last = follows && held.get(key);
        held.set(key, last ? kind.reproject(raw, last) : kind.project(raw));
      } else if (raw?.kind === 'Deployment' && cluster === 'staging') {
        const workload = deployments.project(raw);
        const record = records.get(key) ?? { versions: [] };
        const before = record.workload?.template ?? { writers: [] };
        records.set(key, Object.assign(record, { workload }));
        const { template, uid, createdAt, status } = workload;
        if (before.hash !== template.hash) {
          const write = witnessedWrite(before, template, now);
          const seen = {
            seenAt: now,
            uid,
            createdAt: Date.parse(createdAt),
            images: status.images,
            template,
            write,
          };
          unseen.set(record, [...(unseen.get(record) ?? []), seen]);
          changed.push(record);
        }
      } else if (!raw) {
        held.delete(key);
        records.delete(key);
      }
      if (!follows) continue;
      for (const record of records.values())
        advance(record, unseen.get(record));
      unseen.clear();
    }
    for (const record of records.values()) advance(record, unseen.get(record));
    for (const [record, { length }] of Map.groupBy(changed, it => it))
      for (let back = length - 1; back >= 0; back--) {
        const versions = record.versions.slice(
          0,
          record.versions.length - back,
        );
        const { images, sources } = describeChange(
          versions,
          record.facts,
        ).current;
        const blamed = sources?.map(
          it => STEP_OF.get(it.revision) ?? it.shortRevision,
        );
        changes.push(
          `${step}: ${images[0].split('/').at(-1)} by ${blamed?.join(' + ') ?? 'unknown'}`,
        );
      }
  }
  return changes;
}

const FAILED_UPGRADE =
  'rolled back twice, and stalled: payments:broken by rolled back twice, and stalled + 2.1.0';
const ROLLBACK = 'rolled back twice, and stalled: payments:2.0.0 by 2.0.0';
const CHANGES = [
  'first sync: cart:1.0.0 by first sync',
  'first sync: search:1.0.0 by first sync',
  'release: cart:1.1.0 by release',
  'mended, and the Service pruned: cart:1.2.0 by mended, and the Service pruned',
  'resumed: cart:1.3.0 by commit while suspended',
  'failed health check: cart:1.4.0-broken by failed health check',
  'reverted: cart:1.3.0 by reverted',
  'chart in Git: orders:1.0.0 by chart in Git + 1.0.0',
  'new values: orders:1.0.1 by new values + 1.0.0',
  'chart in a Helm repository: payments:2.0.0 by chart in a Helm repository + 2.0.0',
  ...[FAILED_UPGRADE, ROLLBACK, FAILED_UPGRADE, ROLLBACK],
  'upgraded: payments:2.2.0 by upgraded + 2.2.0',
  'failed upgrade, left in place: payments:broken by failed upgrade, left in place + 2.3.0',
  'upgraded again: payments:2.4.0 by upgraded again + 2.4.0',
  'OCI artifacts: stock:4.0.0 by OCI artifacts + 4.0.0+5c5c5c5c5c5c',
  'OCI artifacts: banner:3.0.0 by c0ffee1 + sha256:babababababa',
];

it('finds the commit and chart version of each change in what the real Flux wrote', () => {
  expect(replay(true).sort()).toEqual(CHANGES.toSorted());
});

it('claims less, and nothing else, from what Flux remembers afterwards', () => {
  const forgotten = FAILED_UPGRADE.replace(/ by .*/, ' by unknown');
  expect(replay(false).sort()).toEqual(
    CHANGES.map(it => (it === FAILED_UPGRADE ? forgotten : it)).sort(),
  );
});
