import {
  isKind,
  type ObjectRef,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { describeObject, namespaceRefOf, objectKey } from '../kubernetes';
import {
  admitClaims,
  mayClaim,
  type Claim,
  type ComponentIndex,
  type IndexedWorkload,
  type WorkloadSettings,
} from '../workloads';
import {
  AnnotationReader,
  withoutValue,
} from '../workloads/annotations/AnnotationReader';
import { isIgnored } from '../workloads/annotations/farm';
import type { Inheritance } from '../workloads/annotations/readNamespace';
import { optsOut } from '../workloads/annotations/terasky';
import { declaredOwner } from '../workloads/components/precedence';
import { parseName } from '../workloads/names';
import {
  annotationFix,
  anyOf,
  claimRuleFix,
  quoted,
  shortRef,
  SOME_TEAM,
  type Explanation,
} from './fixes';

const NAME_LABELS = [
  'app.kubernetes.io/name',
  'app.kubernetes.io/instance',
  'app',
];

/** The names under which someone may have registered a workload's service. */
export function namesOf({ object, declaration }: IndexedWorkload): string[] {
  const labels = NAME_LABELS.flatMap(key => declaration.labels[key] || []);
  return [...new Set([object.name, ...labels].map(it => it.toLowerCase()))];
}

/** The rejected annotation that is most likely why a workload names no component. */
function faultOf({ problems }: IndexedWorkload): Problem | undefined {
  const rejected = problems.filter(it => it.type === 'rejected');
  return (
    rejected.find(it => /component$/i.test(it.annotation ?? '')) ?? rejected[0]
  );
}

/** The object that tells Capstan to ignore a workload, and the annotation. */
export function ignorerOf(
  workload: IndexedWorkload,
  inheritance: Inheritance,
  { annotationPrefix, terasky }: WorkloadSettings,
): { object: ObjectRef; key: string } | undefined {
  const { object, declaration } = workload;
  const under = (prefix: string) =>
    new AnnotationReader(declaration.annotations, prefix, object);
  const key = `${annotationPrefix}/ignore`;
  if (isIgnored(under(annotationPrefix))) return { object, key };
  const giver = declaration.madeBy ?? declaration.delivery;
  if (workload.ignored && giver) return { object: giver.object, key };
  // A Namespace and TeraSky's key only stop a workload that names no component.
  if (workload.claim || faultOf(workload)) return undefined;
  if (inheritance.ignored) return { object: namespaceRefOf(object), key };
  return terasky.enabled && optsOut(under(terasky.annotationPrefix))
    ? { object, key: `${terasky.annotationPrefix}/exclude-from-catalog` }
    : undefined;
}

/** Whether someone has decided that a workload is to have no component. */
export function isLeftOut(
  workload: IndexedWorkload,
  inheritance: Inheritance,
  settings: WorkloadSettings,
): boolean {
  const { primaryOf, madeBy } = workload.declaration;
  if (primaryOf || (madeBy?.hasEntity && !workload.claim)) return true;
  if (ignorerOf(workload, inheritance, settings)) return true;
  const wantsOne = workload.claim ?? faultOf(workload);
  return !wantsOne && inheritance.exclusion === 'excluded';
}

function explainClaim(
  claim: Claim,
  index: ComponentIndex,
  settings: WorkloadSettings,
  definedOwner: string | undefined,
): Explanation {
  const { object, entityRef, follows } = claim;
  const claims = index.claimsOn(entityRef);
  const admission = admitClaims(claims, settings, definedOwner);
  const refusal = admission.problems.find(it =>
    [objectKey(object), follows].includes(objectKey(it.object)),
  );
  if (!refusal) {
    return {
      reason: 'waiting',
      message: `It asks for ${entityRef}, which the catalog has yet to record. If that takes more than a minute, see the Clusters page and the backend's log.`,
      fixes: [],
    };
  }
  const owners = [declaredOwner(claim), admission.owner, claim.defaults.owner];
  const owner = owners.find(it => !mayClaim(settings.claims, it, object));
  // Another name is no help where the workload itself names the protected owner.
  const own =
    owner === declaredOwner(claim)
      ? annotationFix(object, 'owner', SOME_TEAM, settings)
      : annotationFix(
          object,
          'component',
          `${shortRef(entityRef)}-${object.namespace}`,
          settings,
        );
  return {
    reason: 'refused',
    message: refusal.message,
    fixes: owner ? anyOf(own, claimRuleFix(object, owner)) : [own],
  };
}

function explainService(
  { object, declaration }: IndexedWorkload,
  index: ComponentIndex,
): Omit<Explanation, 'fixes'> {
  const selected = index.claimsSelectedBy(object, declaration.selector);
  const { size } = new Set(selected.map(it => it.entityRef));
  return size > 1
    ? {
        reason: 'ambiguous-service',
        message: `It selects the pods of ${size} components, so it is part of none.`,
      }
    : {
        reason: 'service-without-component',
        message: 'It selects the pods of no component.',
      };
}

/**
 * Says why a workload is a placement of no entity.
 *
 * @param ownerOf - The owner that the catalog has for an entity.
 */
export function explainAbsence(
  workload: IndexedWorkload,
  index: ComponentIndex,
  settings: WorkloadSettings,
  ownerOf: (entityRef: string) => string | undefined,
): Explanation {
  const { object } = workload;
  const claim = index.claimBy(object);
  if (claim)
    return explainClaim(claim, index, settings, ownerOf(claim.entityRef));

  const { primaryOf, madeBy } = workload.declaration;
  if (primaryOf) {
    const message = `A rollout controller made it as a copy of ${primaryOf}, so it has no component of its own.`;
    return { reason: 'part-of-another', message, fixes: [] };
  }

  const inheritance = index.inheritanceOf(object);
  // The composition would undo an edit of what it has made.
  const written = madeBy?.object ?? object;
  const name = parseName(written.name).value ?? 'NAME';
  const naming = annotationFix(written, 'component', name, settings);
  const ignorer = ignorerOf(workload, inheritance, settings);
  if (ignorer) {
    const isOwn = objectKey(ignorer.object) === objectKey(object);
    const who = isOwn ? 'It' : describeObject(ignorer.object);
    const isOverruled =
      isKind(ignorer.object, 'Namespace') || !ignorer.key.endsWith('/ignore');
    return {
      reason: 'ignored',
      message: `${who} has the annotation ${ignorer.key}.`,
      fixes: [
        isOverruled
          ? naming
          : annotationFix(
              isOwn ? object : written,
              'ignore',
              'false',
              settings,
            ),
      ],
    };
  }
  const fault = faultOf(workload);
  if (fault) {
    // A value that was refused may be a password.
    const parts = [fault.annotation, `${withoutValue(fault)} ${fault.fix}`];
    const message = parts.filter(Boolean).join(': ');
    const fix = annotationFix(fault.object, 'component', name, settings);
    return { reason: 'annotation', message, fixes: [fix] };
  }
  if (madeBy?.hasEntity) {
    const message = `It is a part of ${describeObject(madeBy.object)}, which is in the catalog without it.`;
    return { reason: 'part-of-another', message, fixes: [naming] };
  }
  if (inheritance.exclusion === 'excluded') {
    return {
      reason: 'namespace-excluded',
      message: `It names no component, and capstan.workloads.adoption excludes the namespace ${object.namespace}.`,
      fixes: [naming],
    };
  }
  if (!settings.adoption.enabled) {
    const where = 'Under capstan.workloads.adoption in the app-config';
    return {
      reason: 'adoption-off',
      message: 'It names no component, and adoption is off.',
      fixes: anyOf(naming, { where, line: 'enabled: true' }),
    };
  }
  if (inheritance.exclusion === 'not-included') {
    const where =
      'Under capstan.workloads.adoption.includedNamespaces in the app-config';
    return {
      reason: 'namespace-not-included',
      message: `It names no component, and adoption does not include the namespace ${object.namespace}.`,
      fixes: anyOf(naming, { where, line: `- ${quoted(object.namespace)}` }),
    };
  }
  if (isKind(object, 'Service'))
    return { ...explainService(workload, index), fixes: [naming] };
  return {
    reason: 'annotation',
    message: 'It names no component.',
    fixes: [naming],
  };
}
