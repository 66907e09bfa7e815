import { ANNOTATION_FORM } from '@capstan-gitops/backstage-plugin-capstan-common';
import { annotationAt, groupOf, type Fields } from '@capstan-gitops/core';
import type { Target } from '@capstan-gitops/core/forms';
import leven from 'leven';
import { failOn } from '../errors';
import { placeOf, type Manifest } from '../manifests';
import { describeManifest } from '../manifests/Manifest';
import type { KatalogOptions } from './options';

/** A resource that seems to be a Katalog's, but that none expands. */
export interface Unmatched {
  resource: Manifest;
  /** The entry that was probably meant for it. */
  target?: Target;
  message: string;
}

const MAX_TYPOS = 2;

export const formOf = (object: Fields) => annotationAt(object, ANNOTATION_FORM);

/** Such as `Shop.acme.dev`. */
export const typeOf = (object: Fields) => `${object.kind}.${groupOf(object)}`;
export const typeOfTarget = ({ kind, group }: Target) => `${kind}.${group}`;

const isNear = (target: Target, object: Fields) =>
  leven(typeOfTarget(target).toLowerCase(), typeOf(object).toLowerCase()) <=
  MAX_TYPOS;

function explain(object: Fields, target?: Target): string {
  const [form, type] = [formOf(object), typeOf(object)];
  const fault = form
    ? `the form ${form} made it, but no Katalog defines ${type}`
    : `no Katalog defines ${type}`;
  const fix = target
    ? `${placeOf(target)} has ${typeOfTarget(target)} in ${target.key}.apiTypes; make the two agree`
    : 'Name its Katalog in "katalog"';
  return `${fault}. ${fix}, or put ${type} in "unexpanded" if an operator runs it.`;
}

/**
 * Finds resources without a Katalog that a form made, or whose type is a near miss of an
 * unused entry. Argo CD would prune their children.
 */
export function findUnmatched(
  manifests: Manifest[],
  targets: Target[],
  options: KatalogOptions,
): Unmatched[] {
  const present = new Set(manifests.map(it => typeOf(it.object)));
  const idle = targets.filter(it => !present.has(typeOfTarget(it)));
  const settled = new Set([
    ...targets.map(typeOfTarget),
    ...(options.unexpanded ?? []),
  ]);
  // If an Application names Katalogs and uses none, a matching kind is probably a mistake in the group.
  const usesNoKatalog =
    options.katalog?.length && idle.length === targets.length;
  return manifests.flatMap(resource => {
    const { object } = resource;
    const isBuiltIn = /^[^.]*$|\.k8s\.io$/.test(groupOf(object));
    const form = formOf(object);
    if ((isBuiltIn && !form) || settled.has(typeOf(object))) return [];
    const target =
      targets.find(it => it.name === form) ??
      idle.find(it => isNear(it, object)) ??
      idle.find(it => usesNoKatalog && it.kind === object.kind);
    if (!form && !target) return [];
    return [{ resource, target, message: explain(object, target) }];
  });
}

export function requireMatched(
  manifests: Manifest[],
  targets: Target[],
  options: KatalogOptions,
): void {
  const lines = findUnmatched(manifests, targets, options).map(
    ({ resource, message }) => `${describeManifest(resource)}: ${message}`,
  );
  failOn(lines, 'these resources would lose their children:');
}
