import {
  RELATION_DEPENDENCY_OF,
  RELATION_DEPENDS_ON,
  type Entity,
} from '@backstage/catalog-model';
import type { AlphaEntity } from '@backstage/catalog-model/alpha';
import {
  ANNOTATION_MICROFRONTENDS,
  ANNOTATION_PROBLEMS,
  type ObjectRef,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { stringMapAt, tryParseJson } from '../../kubernetes';
import { relationsOf, type Relation } from '../../operators/entities/facts';
import { ownerOf, statusItem } from '../../workloads/entities/facts';
import type { WorkloadSettings } from '../../workloads/settings';
import { mayJoin } from './candidates';

const MAX_PROBLEMS = 20;

/** What Polyfea's resources say about an entity, as the writer stores it. */
export interface MicrofrontendFacts {
  /** The owner that the members were checked against, if something else has the name. */
  settledFor?: string;
  members: {
    object: ObjectRef;
    tenant?: string;
    /** The refs of its class and its dependencies. */
    dependsOn: string[];
    problems: Problem[];
  }[];
}

/**
 * Adds the facts to an entity, whoever defines it, and gives its relations.
 * Facts that the entity claims for itself are removed: routes trust them.
 */
export function withMicrofrontendFacts(
  original: AlphaEntity,
  facts: MicrofrontendFacts | undefined,
  settings: WorkloadSettings,
): { entity: AlphaEntity; relations: Relation[] } {
  const { [ANNOTATION_MICROFRONTENDS]: _claimed, ...annotations } =
    original.metadata.annotations ?? {};
  const metadata = { ...original.metadata, annotations };
  const entity = { ...original, metadata };
  if (!facts) return { entity, relations: [] };

  const owner = ownerOf(entity);
  const members = facts.members.filter(it =>
    mayJoin(settings, owner, it.object),
  );
  if (members.length > 0) {
    const objects = members.map(({ object }) => object);
    annotations[ANNOTATION_MICROFRONTENDS] = JSON.stringify(objects);
  }
  const problems = members.flatMap(it => it.problems).slice(0, MAX_PROBLEMS);
  if (problems.length > 0) {
    const earlier = Number(annotations[ANNOTATION_PROBLEMS]) || 0;
    annotations[ANNOTATION_PROBLEMS] = String(earlier + problems.length);
    const items = (entity.status?.items ?? []).concat(problems.map(statusItem));
    entity.status = { ...entity.status, items };
  }

  const relate = relationsOf(entity);
  const refs = members.flatMap(it => it.dependsOn);
  const relations = relate(refs, RELATION_DEPENDS_ON, RELATION_DEPENDENCY_OF);
  return { entity, relations };
}

/** The classes, MicroFrontends and WebComponents that the catalog has on an entity. */
export function recordedRegistrations({ metadata }: Entity): ObjectRef[] {
  const items = tryParseJson(metadata.annotations?.[ANNOTATION_MICROFRONTENDS]);
  return (Array.isArray(items) ? items : []).flatMap((item: unknown) => {
    const { cluster, namespace = '', kind, name } = stringMapAt(item);
    return cluster && kind && name ? { cluster, namespace, kind, name } : [];
  });
}
