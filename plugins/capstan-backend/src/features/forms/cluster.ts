import { createHash } from 'node:crypto';
import {
  identityOf,
  isFields,
  mapValues,
  stableJson,
  stringAt,
  type Fields,
} from '@capstan-gitops/core';
import { objectPath } from '../../utils/apiPaths';

export interface Answer {
  status: number;
  body: unknown;
}

export const FORMS_MANAGER = 'capstan-forms';

/** Strict, so that a key which the CRD lacks is refused rather than dropped. */
export const APPLY_QUERY = `fieldManager=${FORMS_MANAGER}&fieldValidation=Strict`;

export function childPath(child: Fields): string {
  const apiVersion = stringAt(child, 'apiVersion') ?? '';
  // Every kind of child has a regular plural.
  const plural = `${stringAt(child, 'kind')?.toLowerCase()}s`;
  return objectPath({ apiVersion, plural }, identityOf(child));
}

export function describeObject(object: Fields): string {
  return `${stringAt(object, 'kind')} ${identityOf(object).name}`;
}

export function messageIn({ status, body }: Answer): string {
  return (
    stringAt(body, 'message')?.slice(0, 1_000) ??
    `The server answered ${status}`
  );
}

/** RBAC and admission both answer 403. Only RBAC's message says that a user "cannot" do something. */
export function isNotPermitted(answer: Answer): boolean {
  return (
    answer.status === 403 &&
    /User ".*" cannot \w+ resource/.test(messageIn(answer))
  );
}

export function isRejection(answer: Answer): boolean {
  if (answer.status === 403) return !isNotPermitted(answer);
  // An apply reports a wrong type or an unknown key as the server's own failure.
  if (answer.status === 500)
    return messageIn(answer).includes('failed to create typed patch object');
  return answer.status === 400 || answer.status === 422;
}

const SERVER_FIELDS = [
  'creationTimestamp',
  'generation',
  'managedFields',
  'resourceVersion',
  'uid',
];

export function withoutServerFields({ status: _, ...object }: Fields): Fields {
  const given = isFields(object.metadata) ? object.metadata : {};
  const metadata = mapValues(given, (value, key) =>
    SERVER_FIELDS.includes(key) ? undefined : value,
  );
  return { ...object, metadata };
}

export const digestOf = (value: unknown): string =>
  createHash('sha256').update(stableJson(value)).digest('hex').slice(0, 16);
