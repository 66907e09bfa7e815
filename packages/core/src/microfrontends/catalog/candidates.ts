import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectKey } from '../../kubernetes';
import { AnnotationReader } from '../../workloads/annotations/AnnotationReader';
import {
  isIgnored,
  readTraits,
  WORKLOAD_KEYS,
} from '../../workloads/annotations/farm';
import * as formats from '../../workloads/annotations/formats';
import { mayClaim } from '../../workloads/components/admission';
import type { ComponentIndex } from '../../workloads/components/ComponentIndex';
import type { Claim } from '../../workloads/model';
import { parseName, parseOwner, shortHash } from '../../workloads/names';
import type { WorkloadSettings } from '../../workloads/settings';
import type { NameKnowledge } from '../../workloads/tenancy/owningTeam';
import type { ObjectTeam } from '../../workloads/tenancy/TeamFinder';
import type { KnownRegistration } from './registrations';

export interface MicrofrontendCatalogSettings {
  workloads: WorkloadSettings;
  microfrontends: { catalogNamespace: string; defaultOwner: string };
}

/** A registration that has been read, and has no entity yet. */
export type Candidate = NonNullable<ReturnType<typeof readCandidate>>;

/** Whether `workloads.claims` lets an object on an owner's entity. A cluster-scoped one is no tenant's. */
export function mayJoin(
  { claims }: WorkloadSettings,
  owner: string | undefined,
  object: ObjectRef,
): boolean {
  return !object.namespace || mayClaim(claims, owner, object);
}

export function refusal(object: ObjectRef, action: string): Problem {
  return {
    type: 'claim-refused',
    object,
    message: `This namespace may not ${action}.`,
    fix: 'Choose another component or owner, or have the namespace added to capstan.workloads.claims.',
  };
}

/** The refs that an object can make from its own name, the plainest first. Entity names depend on this, so it must never change. */
function refsFrom(scope: string, { namespace, name }: ObjectRef): string[] {
  const qualified = `${name}-${namespace || 'cluster'}`;
  return [
    name,
    qualified,
    `${qualified}-${shortHash(`${namespace}/${name}`)}`,
  ].map(text => `${scope}/${parseName(text).value}`);
}

/** Gives nothing for a registration that is ignored. */
export function readCandidate(
  known: KnownRegistration,
  index: ComponentIndex,
  { workloads, microfrontends }: MicrofrontendCatalogSettings,
  names: NameKnowledge,
) {
  const { object, annotations } = known;
  const reader = new AnnotationReader(
    annotations,
    workloads.annotationPrefix,
    object,
  );
  const inheritance = index.inheritanceOf(object);
  const isClass = object.kind === 'MicroFrontendClass';
  // The component that its annotation names.
  const named = isClass
    ? undefined
    : reader.value('component', formats.refTo('component'));
  if (isIgnored(reader) || (inheritance.ignored && !named)) return undefined;
  if (workloads.terasky.annotationPrefix !== workloads.annotationPrefix)
    reader.rejectUnknownKeys(WORKLOAD_KEYS);

  const namespaceGroup =
    parseOwner(object.namespace).value ?? 'group:default/unknown';
  const fallback = isClass
    ? microfrontends.defaultOwner
    : (workloads.defaultOwner ?? namespaceGroup);
  const own = readTraits(reader);
  const declared = own.owner ?? inheritance.traits.owner;
  const isRefused = declared && !mayJoin(workloads, declared, object);
  const owner =
    [declared, fallback, namespaceGroup].find(
      it => it && mayJoin(workloads, it, object),
    ) ?? 'group:default/unknown';
  const ownRefs = refsFrom(
    isClass
      ? `resource:${microfrontends.catalogNamespace}`
      : 'component:default',
    object,
  );
  const { namespace } = object;
  const teamInNamespace = () =>
    isRefused ? { namespace } : names.teamOf(object, own, named ?? ownRefs[0]);
  // An administrator made what is cluster-scoped, so its owner is always believed.
  const team: ObjectTeam = namespace
    ? teamInNamespace()
    : { namespace, tenant: owner, voice: owner };
  const draft: Omit<Claim, 'entityRef' | 'linkedBy'> = {
    object,
    createdAt: known.createdAt,
    own,
    inherited: inheritance.traits,
    defaults: { owner: fallback, type: 'website' },
    matchLabels: {},
    problems: [
      ...reader.problems,
      ...(isRefused ? [refusal(object, `speak for ${declared}`)] : []),
    ],
  };
  return { known, key: objectKey(object), draft, named, ownRefs, owner, team };
}
