import type { KubeObject } from '@capstan-gitops/devcluster';
import { randomUUID } from 'node:crypto';
import { ownedBy } from './manifests';

/** The provider's CRDs share this ending of their groups. */
export const CLOUD = 'cloud.example.com';
export const PACKAGE = 'provider-cloud';
export const PROVIDER_CRDS = 1_000;
const KINDS_PER_GROUP = 6;
const FIELDS_PER_BLOCK = 12;
/** Below etcd's limit. */
const MAX_BYTES = 1_200_000;

/** In the API server's own words, or it would write each CRD again. */
const ESTABLISHED = [
  ['NamesAccepted', 'NoConflicts', 'no conflicts found'],
  [
    'Established',
    'InitialNamesAccepted',
    'the initial names have been accepted',
  ],
].map(([type, reason, message]) => ({ type, status: 'True', reason, message }));

/** Fits the CRDs of the AWS provider: a median of 28 kB, a tenth above 96 kB, and a hundredth above 350 kB. */
function bytesAt(quantile: number): number {
  return Math.min(28_000 * (quantile / (1 - quantile)) ** 0.56, MAX_BYTES);
}

function schemaOf(kind: string, bytes: number) {
  const object = (count: number, name: string, at: (n: number) => object) => ({
    type: 'object',
    properties: Object.fromEntries(
      Array.from({ length: count }, (_, n) => [`${name}${kind}${n}`, at(n)]),
    ),
  });
  const blockAt = (block: number) =>
    object(FIELDS_PER_BLOCK, `field${block}Of`, field => ({
      type: 'string',
      description: `What setting ${block}.${field} of a ${kind} means, and which values the cloud accepts for it.`,
    }));
  const blocks = Math.ceil(bytes / JSON.stringify(blockAt(0)).length);
  return {
    type: 'object',
    properties: {
      spec: {
        type: 'object',
        properties: { forProvider: object(blocks, 'block', blockAt) },
      },
      status: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true },
    },
  };
}

const versionOf = (name: string, served: boolean, openAPIV3Schema: object) => ({
  name,
  served,
  storage: served,
  subresources: { status: {} },
  schema: { openAPIV3Schema },
});

/** A kind of managed resource, as the API server stores it once it is established. */
export function providerCrd(index: number, revision: KubeObject): KubeObject {
  const group = `service${Math.floor(index / KINDS_PER_GROUP)}.${CLOUD}`;
  const [kind, plural] = [`Thing${index}`, `things${index}`];
  const names = {
    kind,
    plural,
    singular: kind.toLowerCase(),
    listKind: `${kind}List`,
    categories: ['crossplane', 'managed'],
  };
  // A prime step spreads the large ones over the pages of a list.
  const quantile = (((index * 7919) % PROVIDER_CRDS) + 0.5) / PROVIDER_CRDS;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${plural}.${group}`,
      uid: randomUUID(),
      generation: 1,
      creationTimestamp: revision.metadata.creationTimestamp,
      ownerReferences: ownedBy(revision),
    },
    spec: {
      group,
      scope: 'Namespaced',
      names,
      // Capstan receives the same bytes, and the API server has no large schema to publish.
      versions: [
        versionOf('v1', true, schemaOf(kind, 1)),
        versionOf('v1beta1', false, schemaOf(kind, bytesAt(quantile))),
      ],
    },
    status: {
      acceptedNames: names,
      storedVersions: ['v1'],
      conditions: ESTABLISHED,
    },
  };
}
