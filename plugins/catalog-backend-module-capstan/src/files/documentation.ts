import {
  ANNOTATION_LOCATION,
  ANNOTATION_SOURCE_LOCATION,
  type Entity,
} from '@backstage/catalog-model';
import { stringAt } from '@capstan-gitops/core';
import type { FileRules } from './FileRules';

/** The TechDocs and ADR plugins read the URLs in these annotations with Backstage's credentials, and publish it. */
const PUBLISHING = ['backstage.io/techdocs-ref', 'backstage.io/adr-location'];

const targetOf = (ref: string) => ref.trim().replace(/^(url|dir):\s*/, '');

/** The entity without the annotations that would publish what its file may not pull in. */
export function confineDocumentation(
  entity: Entity,
  root: string,
  rules: FileRules,
): { entity: Entity; dropped: string[] } {
  const read = (key: string) => stringAt(entity.metadata.annotations, key);
  const bases = [ANNOTATION_SOURCE_LOCATION, ANNOTATION_LOCATION].flatMap(
    key => read(key) ?? [],
  );
  const leadsOut = (ref: string) =>
    bases.some(base => {
      const url = rules.resolve(targetOf(ref), targetOf(base));
      return !url || !rules.mayPublish(url, root);
    });
  const dropped = PUBLISHING.filter(key => {
    const ref = read(key);
    return ref !== undefined && leadsOut(ref);
  });
  if (dropped.length === 0) return { entity, dropped };
  const annotations = { ...entity.metadata.annotations };
  for (const key of dropped) delete annotations[key];
  const metadata = { ...entity.metadata, annotations };
  return { entity: { ...entity, metadata }, dropped };
}
