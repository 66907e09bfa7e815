import { ConflictError } from '@backstage/errors';
import {
  identityOf,
  pathOf,
  stringMapAt,
  valueAt,
  type Fields,
} from '@capstan-gitops/core';
import {
  DNS_LABEL,
  DNS_SUBDOMAIN,
  type Target,
} from '@capstan-gitops/core/forms';
import type { Author } from '../../../git/Snapshot';
import { digestOf } from '../cluster';

/** The namespace is empty for a kind that has none. */
export interface Identity {
  namespace: string;
  name: string;
}

export interface Stored extends Identity {
  resource: Fields;
  version: string;
  /** The file in the repository. */
  path?: string;
  /** Why no form may edit it, whoever asks. */
  refusal?: string;
}

export interface Write extends Identity {
  resource: Fields;
  /** The version to replace. Without it, the resource must not exist. */
  base?: Stored;
  submitter: Author & { ref: string };
  /** Throws if the resource breaks a `unique` rule among these instances. */
  checkAmong?(instances: Fields[]): void;
}

export interface Written {
  version: string;
  path?: string;
  commit?: string;
}

/** Where one target's resources are kept. A read may be `maxAgeMs` old. */
export interface ResourceStore {
  find(identity: Identity, maxAgeMs: number): Promise<Stored | undefined>;
  list(maxAgeMs: number): Promise<Stored[]>;
  /** The files that the last read could not make sense of. They are never written over. */
  faults?(): { path: string; message: string }[];
  /** Throws {@link WriteConflictError} unless it finds `base`. */
  write(write: Write): Promise<Written>;
}

/** Someone else wrote the resource first. */
export class WriteConflictError extends ConflictError {}

/** Only such names become part of a path, in Git or in a cluster. */
export function isValidIdentity(
  target: Target,
  { namespace, name }: Identity,
): boolean {
  return (
    DNS_SUBDOMAIN.test(name) &&
    (target.namespaced ? DNS_LABEL.test(namespace) : namespace === '')
  );
}

export const describeResource = ({ kind }: Target, identity: Identity) =>
  `${kind} ${pathOf(identity)}`;

/**
 * A version includes the resource's name, since an edit may change the fields that its name
 * came from. A change of status or of a comment makes no new version.
 */
export function versionOf(resource: Fields): string {
  const { namespace, name } = identityOf(resource);
  const content = [
    valueAt(resource, 'spec') ?? {},
    stringMapAt(resource, 'metadata', 'labels'),
    stringMapAt(resource, 'metadata', 'annotations'),
  ];
  return `${namespace}_${name}_${digestOf(content)}`;
}

export function identityInVersion(version: string): Identity {
  const [namespace, name = ''] = version.split('_');
  return { namespace, name };
}

export function stored(resource: Fields, path?: string): Stored {
  const { namespace, name } = identityOf(resource);
  return { namespace, name, resource, version: versionOf(resource), path };
}

/** `wanted` is the resource that was to be created. */
export function existsAlready(
  target: Target,
  found: Identity & { path?: string; version?: string },
  wanted: Fields,
): WriteConflictError {
  const place = found.path ? ` in ${found.path}` : '';
  const rest =
    found.version === versionOf(wanted)
      ? ', with exactly these values. If you have submitted it before, nothing is left to do.'
      : ". Choose another name, or change that one on its component's page.";
  return new WriteConflictError(
    `${describeResource(target, found)} exists already${place}${rest}`,
  );
}

export function removed(target: Target, identity: Identity) {
  return new WriteConflictError(
    `${describeResource(target, identity)} was removed after this edit began.`,
  );
}

export function changedMeanwhile(target: Target, identity: Identity) {
  return new WriteConflictError(
    `${describeResource(target, identity)} was changed or removed after this edit began. Open it again.`,
  );
}
