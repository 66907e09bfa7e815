import {
  type ApiServerStandIn,
  installStandInCrds,
} from '@capstan-gitops/devcluster';
import type { TakenStep } from '../../records/__testUtils__/storyRecord';
import type { Story } from './records';
import { GROUP } from './sample';

const served = (apiVersion: string, ...kinds: string[]) =>
  kinds.map(kind => ({
    apiVersion,
    kind,
    plural: `${kind.toLowerCase()}s`,
    clusterScoped: true,
  }));

const CROSSPLANE_KINDS = [
  ...served(
    'apiextensions.crossplane.io/v1',
    'CompositeResourceDefinition',
    'Composition',
  ),
  ...served('pkg.crossplane.io/v1', 'Provider', 'ProviderRevision', 'Function'),
  ...served('nop.crossplane.io/v1alpha1', 'NopResource'),
];

/** Installs what is not on record. Crossplane's roles are, so Capstan reads by those. */
export async function prepareFor(story: Story, cluster) {
  await cluster.capstanToken({ optIn: ['infrastructure-configmaps'] });
  if (story !== 'kro') return installStandInCrds(cluster, CROSSPLANE_KINDS);
  await cluster.admin.apply({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRole',
    metadata: {
      name: 'lab',
      labels: { 'capstan/aggregate-to-composed': 'true' },
    },
    rules: [
      { apiGroups: [GROUP], resources: ['*'], verbs: ['get', 'list', 'watch'] },
    ],
  });
  return installStandInCrds(
    cluster,
    served('kro.run/v1alpha1', 'ResourceGraphDefinition'),
  );
}

const TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;

/** The record as if it had just ended, since an old Event or a long wait would read differently. */
export function asOfNow(record: TakenStep[]): TakenStep[] {
  const text = JSON.stringify(record);
  const shift = Date.now() - Date.parse(text.match(TIME).sort().at(-1));
  const shifted = (time: string) =>
    new Date(Date.parse(time) + shift).toISOString().replace(/\.\d+/, '');
  return JSON.parse(text.replace(TIME, shifted));
}

/** Gives a function that puts each state of a step into the cluster, in order. */
export function replayInto({ admin, restore }: ApiServerStandIn) {
  const last = new Map();
  return async ({ sightings }: TakenStep) => {
    for (const { key, object } of sightings) {
      if (object) restore(object);
      else if (last.get(key)) await admin.delete(last.get(key));
      last.set(key, object);
    }
  };
}

export const labelOf = ({ kind, partName }) =>
  [kind, partName].filter(Boolean).join(' ');

export const nodesOf = node => [node, ...node.children.flatMap(nodesOf)];

export const shapeOf = (node): string[] => [
  `${labelOf(node)} ${node.absence ?? node.health}`,
  ...node.children
    .toSorted((a, b) => labelOf(a).localeCompare(labelOf(b)))
    .flatMap(shapeOf)
    .map(line => `  ${line}`),
];
