import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { NotificationSendOptions } from '@backstage/plugin-notifications-node';
import {
  describeObject,
  headOf,
  type Alert,
  type Stoppage,
} from '@capstan-gitops/core';
import {
  MAX_TITLE_LENGTH,
  messagesFor,
  someOf,
  type Address,
} from '../../../notifications/message';
import type { Row } from '../../../ownership/OwnershipIndex';

const message = messagesFor('deployments');

const SEVERITIES = {
  down: 'critical',
  degraded: 'high',
  waiting: 'normal',
} as const;

/** How an alert can end. `moving` ends only a wait. */
export type Ending = 'well' | 'aborted' | 'gone' | 'moving';

const ENDINGS: Record<Ending, { title: string; state: string }> = {
  well: { title: 'has recovered', state: 'Nothing fails now.' },
  aborted: { title: 'was aborted', state: 'A person aborted the release.' },
  gone: { title: 'was removed', state: 'It no longer exists.' },
  moving: { title: 'no longer waits for you', state: 'The release goes on.' },
};

/** Nothing while the workload has no entity to link to, or nobody to tell. */
export function addressOf(row: Row): Address | undefined {
  const { object, environment = object.cluster, tenant } = row;
  const [entity] = row.entities;
  // A workload must not be able to page another team by naming it as its owner.
  const recipient = entity?.guest ? tenant : entity?.responsibleTeam;
  if (!entity || !recipient) return undefined;
  return { recipient, entityRef: entity.ref, environment };
}

const subjectOf = (object: ObjectRef, version?: string) =>
  describeObject(object) +
  (version ? `, version ${headOf(version, MAX_TITLE_LENGTH)}` : '');

export function alertMessage(
  address: Address,
  object: ObjectRef,
  { type, version, reason }: Alert,
): NotificationSendOptions {
  const state = type === 'waiting' ? 'is waiting for you' : 'is degraded';
  const facts = [type === 'down' && 'No pod is ready.', reason].filter(Boolean);
  const description = `${subjectOf(object, version)}: ${facts.join(' ') || type}`;
  return message(address, state, description, SEVERITIES[type]);
}

export function endingMessage(
  address: Address,
  object: ObjectRef,
  after: Alert['type'] | 'undelivered',
  ending: Ending,
  version?: string,
): NotificationSendOptions {
  const { title, state } = ENDINGS[ending];
  // A wait also ends when a new version or a rollback takes its place.
  const isReleased = after === 'waiting' && ending === 'well';
  const description = `${subjectOf(object, version)}: ${isReleased ? 'It is fully rolled out.' : state}`;
  const words = isReleased ? ENDINGS.moving.title : title;
  return message(address, words, description, 'low');
}

export interface StoppageReport {
  address: Address & { workload: ObjectRef };
  stoppage: Stoppage;
  /** How many more of the recipient's workloads the same object stops. */
  others: number;
}

/** @param rest - The other failing objects that this notification stands for. */
export function stoppageMessage(
  { address, stoppage: { cause, reason }, others }: StoppageReport,
  rest: StoppageReport[],
): NotificationSendOptions {
  const more = others > 0 ? ` and ${others} more of your workloads` : '';
  const named = someOf(rest.map(it => it.stoppage.cause.name));
  const also = rest.length > 0 ? ` Also failing: ${named}.` : '';
  const description = `${describeObject(cause)} fails.${also} ${also ? 'The first' : 'That'} concerns ${describeObject(address.workload)}${more}: ${reason}`;
  return message(address, 'has a failed delivery', description, 'normal');
}

export function resumptionMessage(
  address: Address,
  cause: ObjectRef,
): NotificationSendOptions {
  const description = `${describeObject(cause)} no longer fails for any of your workloads.`;
  return message(address, 'can be delivered again', description, 'low');
}
