import type { KubeObject } from '../../kubernetes/objects';
import { REPORTS_API } from './kinds';
import { now } from './madeUp';
import { samplePolicies } from './samplePolicies';
import { type Container, containersOf } from './workloads';

interface PolicySpec {
  rules: {
    name: string;
    match: { any: { resources: { namespaces: string[] } }[] };
    validate: { message: string };
  }[];
}

/** For each of the sample's policies, the field by which a container breaks it. */
const FAULTS: Record<string, (container: Container) => string | false> = {
  'disallow-latest-tag': ({ image }) =>
    /^[^:]*$|:latest$/.test(image) && 'image',
  'disallow-withdrawn-images': ({ image }) =>
    /\/(cart:1\.18|image-resizer:1\.4|search:2\.[23])\./.test(image) && 'image',
  'require-memory-limit': ({ resources }) =>
    resources?.limits
      ? !resources.limits.memory && 'resources/limits/memory'
      : 'resources/limits',
};

/** Kyverno copies a rule for Pods to what makes them, under a longer name. */
const AUTOGEN: Record<string, string[] | undefined> = {
  Pod: ['', '/spec'],
  CronJob: ['autogen-cronjob-', '/spec/jobTemplate/spec/template/spec'],
};

let policies: KubeObject[] | undefined;

function resultsOn({ kind, metadata, spec }: KubeObject) {
  const [prefix, path] = AUTOGEN[kind] ?? ['autogen-', '/spec/template/spec'];
  policies ??= samplePolicies('kyverno').sort((a, b) =>
    a.metadata.name.localeCompare(b.metadata.name),
  );
  return policies.flatMap(policy => {
    const { name, annotations = {} } = policy.metadata;
    const [{ match, validate, ...own }] = (policy.spec as PolicySpec).rules;
    if (!match.any[0].resources.namespaces.includes(metadata.namespace ?? ''))
      return [];
    const rule = prefix + own.name;
    const faults = containersOf(spec).map(FAULTS[name]);
    const at = faults.findIndex(Boolean);
    return {
      source: 'kyverno',
      policy: name,
      rule,
      category: annotations['policies.kyverno.io/category'],
      severity: annotations['policies.kyverno.io/severity'],
      scored: true,
      properties: { process: 'background scan' },
      result: at < 0 ? 'pass' : 'fail',
      message:
        at < 0
          ? `validation rule '${rule}' passed.`
          : `validation error: ${validate.message} rule ${rule} failed at path ${path}/containers/${at}/${faults[at]}/`,
      timestamp: now(),
    };
  });
}

/** What Kyverno reports of a Pod, or of what makes Pods, under the sample's policies. */
export function kyvernoReportsOn(object: KubeObject): KubeObject[] {
  const { apiVersion, kind, metadata } = object;
  const { namespace, name, uid = name } = metadata;
  const subject = { apiVersion, kind, name, uid };
  const results = resultsOn(object);
  if (results.length === 0) return [];
  const summary = Object.fromEntries(
    ['pass', 'fail', 'warn', 'error', 'skip'].map(outcome => [
      outcome,
      results.filter(({ result }) => result === outcome).length,
    ]),
  );
  const labels = { 'app.kubernetes.io/managed-by': 'kyverno' };
  return [
    {
      apiVersion: REPORTS_API,
      kind: 'PolicyReport',
      metadata: { namespace, name: uid, labels, ownerReferences: [subject] },
      scope: { ...subject, namespace },
      results,
      summary,
    },
  ];
}
