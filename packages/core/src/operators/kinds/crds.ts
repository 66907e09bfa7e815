import type { CrdVersion } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  clusterKindNamed,
  compareText,
  findCondition,
  generationOf,
  identityOf,
  listAt,
  mapValues,
  messageAt,
  stringAt,
  stringMapAt,
  stringsAt,
  valueAt,
  type KindSpec,
} from '../../kubernetes';
import { helmReleaseOf, ownerUidsOf } from '../../workloads/runtime';
import { lineAt } from '../text';
import { webhookClientOf } from './webhooks';

const EVIDENCE_LABEL = /^(app\.kubernetes\.io|olm\.operatorframework\.io)\//;

function priorityOf(version: string): number[] {
  const [, major, stage, minor] =
    /^v(\d{1,9})(?:(alpha|beta)(\d{1,9}))?$/.exec(version) ?? [];
  if (!major) return [0, 0, 0];
  const maturity = stage ? Number(stage === 'beta') + 1 : 3;
  return [maturity, Number(major), Number(minor ?? 0)];
}

/** Kubernetes' own order: stable before beta before alpha, then the highest number. */
export function newestFirst(versions: CrdVersion[]): CrdVersion[] {
  return versions.toSorted((a, b) => {
    const [first, second] = [priorityOf(a.name), priorityOf(b.name)];
    const gap = first.map((part, index) => second[index] - part).find(Boolean);
    return gap ?? compareText(a.name, b.name);
  });
}

/** The version that clients should use. */
export function preferredVersion(versions: CrdVersion[]): string {
  const sorted = newestFirst(versions);
  const best =
    sorted.find(({ served, deprecated }) => served && !deprecated) ??
    sorted.find(({ served }) => served) ??
    sorted[0];
  return best?.name ?? 'v1';
}

/** The version to read instances in. The storage version needs no conversion webhook. */
export function readableVersion({ versions }: CrdSummary): string | undefined {
  const served = newestFirst(versions).filter(version => version.served);
  return (served.find(({ storage }) => storage) ?? served[0])?.name;
}

function versionsOf(raw: unknown): CrdVersion[] {
  return listAt(raw, 'spec', 'versions').map(version => ({
    name: stringAt(version, 'name') ?? 'v1',
    served: valueAt(version, 'served') === true,
    storage: valueAt(version, 'storage') === true,
    deprecated: valueAt(version, 'deprecated') === true,
    deprecationWarning: lineAt(version, 256, 'deprecationWarning'),
  }));
}

function conditionsOf(raw: unknown) {
  const bad =
    findCondition(raw, 'Terminating', 'True') ??
    findCondition(raw, 'NamesAccepted', 'False') ??
    findCondition(raw, 'Established', 'False') ??
    findCondition(raw, 'NonStructuralSchema', 'True');
  const cause = messageAt(bad, 'message') ?? stringAt(bad, 'status');
  return {
    established: findCondition(raw, 'Established', 'True') !== undefined,
    fault: cause && `${stringAt(bad, 'type')}: ${cause}`,
  };
}

/** A CustomResourceDefinition without its schemas. */
export type CrdSummary = ReturnType<typeof summarizeCrd>;

export function summarizeCrd(raw: unknown) {
  const spec = valueAt(raw, 'spec');
  const scope: 'Cluster' | 'Namespaced' =
    stringAt(spec, 'scope') === 'Cluster' ? 'Cluster' : 'Namespaced';
  const client = valueAt(spec, 'conversion', 'webhook', 'clientConfig');
  return {
    ...identityOf(raw),
    /** With the uid, it identifies the schemas. */
    generation: generationOf(raw),
    group: stringAt(spec, 'group') ?? '',
    kind: stringAt(spec, 'names', 'kind') ?? '',
    plural: stringAt(spec, 'names', 'plural') ?? '',
    scope,
    /** In the CRD's own order. */
    versions: versionsOf(raw),
    storedVersions: stringsAt(raw, 'status', 'storedVersions'),
    hasStatus: listAt(spec, 'versions').some(version =>
      valueAt(version, 'subresources', 'status'),
    ),
    labels: mapValues(stringMapAt(raw, 'metadata', 'labels'), (value, key) =>
      EVIDENCE_LABEL.test(key) ? value : undefined,
    ),
    helmRelease: helmReleaseOf(raw),
    /** The uids of its owners. */
    owners: ownerUidsOf(raw),
    conversion: client ? webhookClientOf(client) : undefined,
    ...conditionsOf(raw),
  };
}

export const crdKind: KindSpec<CrdSummary> = {
  ...clusterKindNamed('apiextensions.k8s.io', 'CustomResourceDefinition', 'v1'),
  // The server cannot leave schemas out, and one CRD can be a megabyte.
  maxPageSize: 20,
  unreadKey: 'openAPIV3Schema',
  project: summarizeCrd,
};

export function crdPath(name: string): string {
  return `/apis/${crdKind.group}/v1/${crdKind.plural}/${encodeURIComponent(name)}`;
}
