import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import type { AdminClient } from '../../kubernetes/AdminClient';
import { parseManifests } from '../../kubernetes/objects';
import { run } from '../../support/processes';
import { applyAs, digestOf, ownerLabelsOf, prune } from './applying';
import { type FluxObject, HELM_CHART, type Reference } from './kinds';
import { artifactOf, type Checkout, complaintOf } from './Sources';
import { failed, now, type Outcome, succeeded, writeStatus } from './status';

interface Snapshot {
  version: number;
  chartVersion: string;
  configDigest: string;
  firstDeployed: string;
}

export type HelmRelease = FluxObject<
  {
    chart?: {
      spec: { chart: string; sourceRef: Reference; reconcileStrategy?: string };
    };
    releaseName?: string;
    targetNamespace?: string;
    values?: object;
  },
  { history: Snapshot[] }
>;

const chartFile = z.object({
  name: z.string(),
  version: z.string(),
  appVersion: z.coerce.string().optional(),
});

/** The HelmChart that the helm controller makes for a release, beside its source. */
export function helmChartOf(release: HelmRelease): FluxObject {
  const { metadata, spec } = release;
  const { namespace = metadata.namespace, ...sourceRef } =
    spec.chart?.spec.sourceRef ?? {};
  const chartSpec = {
    interval: spec.interval,
    reconcileStrategy: 'ChartVersion',
    version: '*',
    ...spec.chart?.spec,
    sourceRef,
  };
  return {
    apiVersion: HELM_CHART.apiVersion,
    kind: HELM_CHART.kind,
    metadata: {
      namespace,
      name: `${metadata.namespace}-${metadata.name}`,
      labels: ownerLabelsOf(release),
    },
    spec: chartSpec,
  };
}

/** Reads the release's chart, and reports on it in the HelmChart. */
async function packageChart(
  admin: AdminClient,
  release: HelmRelease,
  checkout: Checkout,
) {
  const { chart = '.', reconcileStrategy } = release.spec.chart?.spec ?? {};
  const object = (await admin.apply(helmChartOf(release))) as FluxObject;
  const id = `${object.metadata.namespace}/${object.metadata.name}`;
  const path = join(checkout.path, chart);
  let file;
  try {
    file = chartFile.parse(
      parse(readFileSync(join(path, 'Chart.yaml'), 'utf8')),
    );
  } catch (error) {
    const cause = `invalid chart reference: ${complaintOf(error, checkout)}`;
    const conditions = failed('InvalidChartReference', cause);
    await writeStatus(admin, object, { conditions });
    return { id, error: `HelmChart '${id}' is not ready: ${cause}` };
  }
  const commit = checkout.revision.slice(-40, -28);
  const version =
    reconcileStrategy === 'Revision'
      ? `${file.version}+${commit}`
      : file.version;
  await writeStatus(admin, object, {
    artifact: artifactOf(object, version),
    observedChartName: file.name,
    observedSourceArtifactRevision: checkout.revision,
    conditions: succeeded(
      'ChartPackageSucceeded',
      `packaged '${file.name}' chart with version '${version}'`,
      'ArtifactInStorage',
    ),
  });
  return { id, chart: { ...file, version, path } };
}

/** Where Helm puts a release. */
function targetOf({ metadata, spec }: HelmRelease) {
  const { targetNamespace, releaseName } = spec;
  return {
    namespace: targetNamespace ?? metadata.namespace ?? 'default',
    name:
      releaseName ?? [targetNamespace, metadata.name].filter(Boolean).join('-'),
  };
}

async function render(release: HelmRelease, chartPath: string) {
  const { name, namespace } = targetOf(release);
  const output = await run(
    'helm',
    ['template', name, chartPath, '-n', namespace, '--no-hooks', '-f', '-'],
    { input: JSON.stringify(release.spec.values ?? {}) },
  );
  return parseManifests(String(output)).map(object => ({
    ...object,
    metadata: {
      namespace,
      ...object.metadata,
      labels: {
        ...object.metadata.labels,
        'app.kubernetes.io/managed-by': 'Helm',
      },
      annotations: {
        ...object.metadata.annotations,
        'meta.helm.sh/release-name': name,
        'meta.helm.sh/release-namespace': namespace,
      },
    },
  }));
}

/**
 * The helm controller's part: installs, and upgrades when the chart's version or the
 * values have changed. It waits for nothing, and so never rolls back.
 */
export async function reconcileHelmRelease(
  admin: AdminClient,
  release: HelmRelease,
  checkout: Checkout | undefined,
): Promise<Outcome> {
  if (!checkout)
    return {
      conditions: failed('SourceNotReady', 'Source artifact not found'),
    };
  const { id, chart, error } = await packageChart(admin, release, checkout);
  if (!chart)
    return { helmChart: id, conditions: failed('SourceNotReady', error) };

  const { name, namespace } = targetOf(release);
  const [last] = release.status?.history ?? [];
  const configDigest = digestOf(release.spec.values ?? {});
  const isCurrent =
    last?.chartVersion === chart.version && last.configDigest === configDigest;
  const version = (last?.version ?? 0) + (isCurrent ? 0 : 1);
  const Action = version === 1 ? 'Install' : 'Upgrade';
  const action = Action.toLowerCase();
  const ofChart = `with chart ${chart.name}@${chart.version}`;
  const outcome = {
    helmChart: id,
    storageNamespace: release.metadata.namespace,
    lastAttemptedRevision: chart.version,
    lastAttemptedConfigDigest: configDigest,
    lastAttemptedGeneration: release.metadata.generation,
    lastAttemptedReleaseAction: action,
    conditions: succeeded(
      `${Action}Succeeded`,
      `Helm ${action} succeeded for release ${namespace}/${name}.v${version} ${ofChart}`,
      'Released',
    ),
  };
  if (isCurrent) return outcome;

  try {
    const objects = await render(release, chart.path);
    const entries = await applyAs(admin, release, objects);
    await prune(admin, release, entries);
    const snapshot = {
      name,
      namespace,
      version,
      action,
      status: 'deployed',
      chartName: chart.name,
      chartVersion: chart.version,
      appVersion: chart.appVersion,
      configDigest,
      digest: digestOf(objects),
      firstDeployed: last?.firstDeployed ?? now(),
      lastDeployed: now(),
    };
    const earlier = last ? [{ ...last, status: 'superseded' }] : [];
    return {
      ...outcome,
      inventory: { entries },
      history: [snapshot, ...earlier],
    };
  } catch (thrown) {
    const [ready] = failed(
      `${Action}Failed`,
      `Helm ${action} failed for release ${namespace}/${name} ${ofChart}: ${complaintOf(thrown, checkout)}`,
    );
    return { ...outcome, conditions: [ready, { ...ready, type: 'Released' }] };
  }
}
