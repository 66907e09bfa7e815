import {
  BUILT_IN_WORKLOAD_KINDS,
  isFields,
  stringAt,
  valueAt,
  type Fields,
} from '@capstan-gitops/core';
import { CliError } from '../errors';
import { givenName, type Manifest } from '../manifests';
import { describeManifest } from '../manifests/Manifest';

/** A workload whose kind is misspelt would silently go unstamped and unchecked. */
function faultOfKind({ kind, apiVersion }: Fields): string | undefined {
  const text = String(kind);
  if (!/^[a-z][a-z0-9-]*$/i.test(text))
    return 'has a kind that is not made of ASCII letters and digits';
  const meant = BUILT_IN_WORKLOAD_KINDS.find(
    known =>
      known.kind.toLowerCase() === text.toLowerCase() &&
      apiVersion === [known.group, known.versions[0]].filter(Boolean).join('/'),
  );
  return meant && meant.kind !== text
    ? `needs its kind spelt ${meant.kind}`
    : undefined;
}

function faultOf(object: Fields): string | undefined {
  if (!stringAt(object, 'apiVersion')) return 'has no apiVersion';
  if (!givenName(object)) {
    const name = valueAt(object, 'metadata', 'name') ?? '';
    return name === ''
      ? 'has no metadata.name'
      : 'has a metadata.name that is not text; put it in quotes';
  }
  for (const field of ['annotations', 'labels']) {
    const map = valueAt(object, 'metadata', field) ?? {};
    if (!isFields(map)) return `has metadata.${field} that are not a map`;
    const key = Object.keys(map).find(
      name => typeof (map[name] ?? '') !== 'string',
    );
    if (key !== undefined)
      return `has a value for "${key}" in metadata.${field} that is not text; put it in quotes`;
  }
  return undefined;
}

/** Refuses invalid objects here, as Argo CD would refuse them later without naming the file. */
export function requireAppliable(manifests: Manifest[]): void {
  for (const manifest of manifests) {
    const fault = faultOfKind(manifest.object) ?? faultOf(manifest.object);
    if (fault) throw new CliError(`${describeManifest(manifest)} ${fault}`);
  }
}
