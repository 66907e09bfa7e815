import type {
  ObjectRef,
  PolicyGap,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { matchesSelector, type StringMap } from '../kubernetes';
import type { Workload } from '../workloads/model';
import type { Constraint, ConstraintMatch } from './gatekeeper';
import type { Check, Finding } from './model';

/**
 * A placement, with all that a constraint can match it by.
 *
 * @public
 */
export interface Audited {
  object: ObjectRef;
  group: string;
  /** Absent, like the next, while it cannot be read. */
  workload?: Workload;
  namespaceLabels?: StringMap;
}

/** The workload itself, or what it makes. */
interface Target {
  group: string;
  kind: string;
  name?: string;
  labels?: StringMap;
  exists: boolean;
}

/** `undefined` stands for "cannot be told". */
type Answer = boolean | undefined;

const MADE_BY: Record<string, { group: string; kind: string } | undefined> = {
  Deployment: { group: 'apps', kind: 'ReplicaSet' },
  Rollout: { group: 'apps', kind: 'ReplicaSet' },
  CronJob: { group: 'batch', kind: 'Job' },
};

function targetsOf({ object, group, workload }: Audited): Target[] {
  const { labels, podLabels } = workload?.declaration ?? {};
  const own = { ...object, group, labels, exists: workload !== undefined };
  if (object.kind === 'Service') return [own];
  const exists = (workload?.status.replicas?.ready ?? 0) > 0;
  const made = [{ group: '', kind: 'Pod' }, MADE_BY[object.kind] ?? []].flat();
  return [own, ...made.map(kind => ({ ...kind, labels: podLabels, exists }))];
}

/** Gatekeeper allows a star at either end. */
function matchesGlob(pattern: string, text: string): boolean {
  const core = pattern.replace(/^\*|\*$/g, '');
  if (!pattern.startsWith('*'))
    return pattern.endsWith('*') ? text.startsWith(core) : text === core;
  return pattern.endsWith('*') ? text.includes(core) : text.endsWith(core);
}

const admits = (list: string[], value: string) =>
  list.length === 0 || list.includes('*') || list.includes(value);

function matches(match: ConstraintMatch, of: Audited, target: Target): Answer {
  const { kinds, namespaces, labelSelector, namespaceSelector, name } = match;
  const isHere = (pattern: string) => matchesGlob(pattern, of.object.namespace);
  const answers: Answer[] = [
    match.scope !== 'Cluster',
    kinds.length === 0 ||
      kinds.some(
        item =>
          admits(item.apiGroups, target.group) &&
          admits(item.kinds, target.kind),
      ),
    namespaces.length === 0 || namespaces.some(isHere),
    !match.excludedNamespaces.some(isHere),
    !name || (target.name ? matchesGlob(name, target.name) : undefined),
    !labelSelector ||
      (target.labels && matchesSelector(labelSelector, target.labels)),
    !namespaceSelector ||
      (of.namespaceLabels &&
        matchesSelector(namespaceSelector, of.namespaceLabels)),
  ];
  if (answers.includes(false)) return false;
  return answers.includes(undefined) ? undefined : true;
}

/**
 * The gap of a constraint that lists only some of its violations.
 *
 * @public
 */
export function truncationOf(
  cluster: string,
  { checks, totalViolations, pass }: Constraint,
): PolicyGap | undefined {
  if (totalViolations <= checks.length) return undefined;
  return {
    type: 'truncated',
    cluster,
    reason: `Gatekeeper lists only ${checks.length} of the ${totalViolations} violations of ${pass.rule} ${pass.policy}.`,
  };
}

const isBy = ({ check }: Finding, { engine, policy, rule }: Check) =>
  check.policy === policy && check.rule === rule && check.engine === engine;

/**
 * Gatekeeper reports no passes. A placement passes a constraint that surely
 * covered it in a complete audit, and is unknown if a cut list may have left it out.
 *
 * @public
 */
export function judgeUnlisted(
  audited: Audited,
  listed: readonly Finding[],
  constraints: Iterable<Constraint>,
): { passed: Constraint[]; gaps: PolicyGap[] } {
  const targets = targetsOf(audited);
  const createdAt = Date.parse(audited.workload?.createdAt ?? '') / 1000;
  const passed: Constraint[] = [];
  const gaps: PolicyGap[] = [];
  for (const constraint of constraints) {
    const answers = targets.map(it => matches(constraint.match, audited, it));
    if (answers.every(answer => answer === false)) continue;
    if (listed.some(finding => isBy(finding, constraint.pass))) continue;
    const gap = truncationOf(audited.object.cluster, constraint);
    const wasSeen = targets.some(({ exists }, at) => exists && answers[at]);
    if (gap) gaps.push(gap);
    else if (wasSeen && createdAt <= constraint.auditedAt)
      passed.push(constraint);
  }
  return { passed, gaps };
}
