import {
  isKind,
  type Gap,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { firstOfEach } from '../collections';
import { matchesSelector, qualifiedKind, type StringMap } from '../kubernetes';
import type { Workload } from '../workloads/model';
import type { Constraint, ConstraintMatch } from './gatekeeper';
import type { ConstraintTemplate } from './gatekeeperSetup';
import type { Check, Finding } from './model';

/** A placement, with all that a constraint can match it by. */
export interface Audited {
  object: ObjectRef;
  group: string;
  /** This and `namespaceLabels` are absent while they cannot be read. */
  workload?: Workload;
  namespaceLabels?: StringMap;
}

/** What bears on a cluster's audit. */
export interface Audit {
  constraints: Constraint[];
  /** The templates that do not compile. */
  broken: ConstraintTemplate[];
  /** Patterns of the namespaces that it leaves out. */
  exempted: string[];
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
  if (isKind(object, 'Service')) return [own];
  const exists = (workload?.status.replicas?.ready ?? 0) > 0;
  const made = [
    { group: '', kind: 'Pod' },
    MADE_BY[qualifiedKind(object)] ?? [],
  ].flat();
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
    // Whether Gatekeeper expands a workload into what it makes is not known.
    match.source === 'Generated' ? undefined : true,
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

const titleOf = ({ pass }: Constraint) => `${pass.rule} ${pass.policy}`;

const notEvaluated = (cluster: string, reason: string): Gap => ({
  type: 'not-evaluated',
  cluster,
  reason: reason.replace(/\.?$/, '.'),
});

const templateGap = (cluster: string, { name, error }: ConstraintTemplate) =>
  notEvaluated(
    cluster,
    `Gatekeeper cannot load the template ${name}: ${error}`,
  );

/** Why an object that is missing from a constraint's violations may still violate it. */
function gapOf(
  cluster: string,
  constraint: Constraint,
  { broken }: Audit,
): Gap | undefined {
  const { error, pass, listedViolations, totalViolations } = constraint;
  const title = titleOf(constraint);
  const template = broken.find(({ defines }) => defines === pass.rule);
  if (template) return templateGap(cluster, template);
  if (error)
    return notEvaluated(cluster, `Gatekeeper cannot load ${title}: ${error}`);
  if (!constraint.isForAudit) return undefined;
  if (totalViolations > listedViolations) {
    const reason = `Gatekeeper lists only ${listedViolations} of the ${totalViolations} violations of ${title}.`;
    return { type: 'truncated', cluster, reason };
  }
  return constraint.auditedAt > 0
    ? undefined
    : notEvaluated(
        cluster,
        `Gatekeeper has not audited ${title} since it was written`,
      );
}

/** What a cluster's audit has left out, whichever objects that concerns. */
export function gapsOfAudit(cluster: string, audit: Audit): Gap[] {
  const ofTemplates = audit.broken.map(it => templateGap(cluster, it));
  const others = audit.constraints.flatMap(
    it => gapOf(cluster, it, audit) ?? [],
  );
  return firstOfEach([...ofTemplates, ...others], gap => gap.reason);
}

const isBy = ({ check }: Finding, { engine, policy, rule }: Check) =>
  check.policy === policy && check.rule === rule && check.engine === engine;

/**
 * Gatekeeper reports no passes. A placement passes a constraint if a complete audit
 * surely covered it. If the constraint may apply but that is not proven, it has a gap.
 */
export function judgeUnlisted(
  audited: Audited,
  listed: readonly Finding[],
  audit: Audit,
): { passed: Constraint[]; gaps: Gap[] } {
  const { cluster, namespace, kind, name } = audited.object;
  const passed: Constraint[] = [];
  const gaps: Gap[] = [];
  if (audit.exempted.some(pattern => matchesGlob(pattern, namespace)))
    return { passed, gaps };
  const targets = targetsOf(audited);
  const createdAt = Date.parse(audited.workload?.createdAt ?? '') / 1000;
  for (const constraint of audit.constraints) {
    const answers = targets.map(it => matches(constraint.match, audited, it));
    if (answers.every(answer => answer === false)) continue;
    if (listed.some(finding => isBy(finding, constraint.pass))) continue;
    const gap = gapOf(cluster, constraint, audit);
    if (gap) gaps.push(gap);
    const isSure = targets.some(({ exists }, at) => exists && answers[at]);
    if (gap || !isSure || !constraint.isForAudit) continue;
    // Times are in whole seconds, so the same one may be too late.
    if (createdAt < constraint.auditedAt) {
      passed.push(constraint);
    } else {
      const reason = `Gatekeeper has not audited the ${kind} ${name} yet`;
      gaps.push(notEvaluated(cluster, reason));
    }
  }
  return { passed, gaps };
}
