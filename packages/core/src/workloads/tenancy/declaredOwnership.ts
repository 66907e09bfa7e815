import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import { annotationsIn } from '../annotations/AnnotationReader';
import * as formats from '../annotations/formats';
import { mayClaim } from '../components/admission';
import { statementsOn } from '../components/precedence';
import { ownerOf } from '../entities/facts';
import { isOthersDefinition, type CatalogFile } from '../entities/plan';
import type { Claim } from '../model';
import type { WorkloadSettings } from '../settings';

/** What a component's members, and the file that they name, say about its owner. */
export interface DeclaredOwnership {
  owner?: string;
  sharedWith: string[];
  catalogUrl?: string;
  /** Whether the owner is the file's. */
  isFromFile: boolean;
  /** Whether the file has yet to be read. */
  isPending: boolean;
}

/** The other teams that an entity's definition allows to run it. */
export function sharedWithOf(entity: Entity, prefix: string): string[] {
  const key = `${prefix}/shared-with`;
  // Only this spelling of the key counts.
  const annotations = { [key]: entity.metadata.annotations?.[key] };
  const reader = annotationsIn({ metadata: { annotations } }, prefix);
  return reader.list('shared-with', formats.owner) ?? [];
}

/** Takes the claims oldest first. */
export function declaredOwnership(
  claims: Claim[],
  files: ReadonlyMap<string, CatalogFile>,
  { annotationPrefix: prefix, claims: rules }: WorkloadSettings,
): DeclaredOwnership {
  const [url] = statementsOn('catalogUrl', claims);
  const file = url && files.get(url.value);
  const defined = [...(file?.entities ?? []), ...(file?.withdrawn ?? [])].find(
    entity =>
      stringifyEntityRef(entity) ===
        (url.claim.requested ?? url.claim.entityRef) &&
      mayClaim(rules, ownerOf(entity), url.claim.object) &&
      !isOthersDefinition(entity, url.claim, claims),
  );
  const fromFile = defined && ownerOf(defined);
  const chosen = claims.filter(claim => claim.linkedBy !== 'adoption');
  const [stated] = [chosen, claims].flatMap(it => statementsOn('owner', it));
  return {
    owner: fromFile ?? stated?.value,
    sharedWith: [
      ...claims.flatMap(claim => claim.own.sharedWith ?? []),
      ...(defined ? sharedWithOf(defined, prefix) : []),
    ],
    catalogUrl: url?.value,
    isFromFile: fromFile !== undefined,
    isPending: url !== undefined && file === undefined,
  };
}
