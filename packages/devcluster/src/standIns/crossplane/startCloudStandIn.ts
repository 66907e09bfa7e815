import type { AdminClient } from '../../kubernetes/AdminClient';
import type { ControlPlane } from '../../kubernetes/startControlPlane';
import type { Running } from '../../support/lifecycle';
import { standInCrd, standInKind } from '../crds';
import { keepReconciling, type Pass, type Reporting } from '../keepReconciling';
import { isPaused, notSynced, PAUSED, rootOf, withCondition } from './compose';
import type { CrossplanePackage } from './packages';

const KINDS = ['DatabaseServer', 'Bucket', 'BackupPlan'].map(kind =>
  standInKind('cloud.m.example.com/v1', kind, {
    statusSubresource: true,
    categories: ['crossplane', 'managed'],
    columns: {
      Synced: ".status.conditions[?(@.type=='Synced')].status",
      Ready: ".status.conditions[?(@.type=='Ready')].status",
    },
  }),
);

export const CLOUD_PROVIDER: CrossplanePackage = {
  kind: 'Provider',
  name: 'provider-cloud',
  version: 'v1.4.0',
  objects: KINDS.map(standInCrd),
};

const EXTERNAL_NAME = 'crossplane.io/external-name';
const HOUR_MS = 3_600_000;
const DENIED =
  'create failed: access denied: the role shop-backups may not create buckets outside the EU';

const SYNCED = { type: 'Synced', status: 'True', reason: 'ReconcileSuccess' };
const CREATING = { type: 'Ready', status: 'False', reason: 'Creating' };
const AVAILABLE = { type: 'Ready', status: 'True', reason: 'Available' };

type Managed = Reporting<{ forProvider?: { region?: string } }>;

async function deny(
  admin: AdminClient,
  pass: Pass,
  managed: Managed,
  hours: number,
) {
  if (managed.status?.conditions?.some(it => it.message === DENIED)) return;
  const { apiVersion, kind, metadata } = managed;
  const { name, namespace, uid } = metadata;
  const since = new Date(Date.now() - hours * HOUR_MS).toISOString();
  await admin.apply({
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: `${name}.denied`, namespace },
    involvedObject: { apiVersion, kind, name, namespace, uid },
    source: { component: CLOUD_PROVIDER.name },
    type: 'Warning',
    reason: 'CannotCreateExternalResource',
    message: DENIED,
    count: 1 + hours * 60,
    firstTimestamp: since,
    lastTimestamp: new Date().toISOString(),
  });
  const conditions = [CREATING, notSynced('ReconcileError', DENIED)];
  await pass.report(managed, {
    conditions: conditions.map(it => ({ ...it, lastTransitionTime: since })),
  });
}

/**
 * A stand-in for the controller of a made-up cloud provider, under either Crossplane. All is
 * ready at once, but for a Bucket outside the EU. `failingHours` dates that back, by root composite.
 */
export function startCloudStandIn(
  cluster: ControlPlane,
  { failingHours }: { failingHours: Record<string, number> },
): Running {
  const { admin } = cluster;

  async function provide(pass: Pass, managed: Managed) {
    const { kind, metadata, spec, status } = managed;
    if (isPaused(managed))
      return pass.report(managed, {
        conditions: withCondition(managed, PAUSED),
      });
    if (!metadata.annotations?.[EXTERNAL_NAME]) {
      const annotations = { [EXTERNAL_NAME]: `shop-${metadata.name}` };
      await admin.patch(managed, { metadata: { annotations } });
    }
    if (kind === 'Bucket' && !spec?.forProvider?.region?.startsWith('eu-')) {
      const hours = status ? 0 : (failingHours[rootOf(managed)] ?? 0);
      return deny(admin, pass, managed, hours);
    }
    return pass.report(managed, {
      atProvider: spec?.forProvider,
      conditions: [AVAILABLE, SYNCED],
    });
  }

  return keepReconciling(cluster, 'Cloud', pass =>
    pass.each(
      KINDS.flatMap(({ apiVersion, plural }) =>
        pass.watched<Managed>(`/apis/${apiVersion}/${plural}`),
      ),
      managed => provide(pass, managed),
    ),
  );
}
