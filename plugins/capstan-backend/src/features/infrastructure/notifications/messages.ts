import type { NotificationSendOptions } from '@backstage/plugin-notifications-node';
import type {
  InfrastructureCause,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { describeObject } from '@capstan-gitops/core';
import {
  messagesFor,
  someOf,
  type Address,
} from '../../../notifications/message';
import type { Ending, Trouble } from './steps';

const message = messagesFor('infrastructure');

const TROUBLES = {
  failing: { title: 'has failing infrastructure', severity: 'high' },
  stuck: { title: 'has stuck infrastructure', severity: 'normal' },
} as const;

const ENDINGS = {
  well: { title: 'has working infrastructure again', state: 'It is ready.' },
  gone: { title: 'had infrastructure removed', state: 'It no longer exists.' },
};

export interface News {
  instance: Required<ObjectRef>;
  address: Address;
  trouble: Trouble;
  cause: InfrastructureCause;
}

/** @param rest - The other instances that this notification stands for. */
export function troubleMessage(
  { instance, address, trouble, cause }: News,
  rest: News[],
): NotificationSendOptions {
  const { title, severity } = TROUBLES[trouble];
  const names = rest.map(it => `${it.instance.kind} ${it.instance.name}`);
  const description = [
    `${describeObject(instance)}: ${cause.title}${cause.since ? `, since ${cause.since}` : ''}.`,
    cause.message,
    rest.length > 0 && `(Also not ready: ${someOf(names)}.)`,
  ];
  return message(
    address,
    title,
    description.filter(Boolean).join(' '),
    severity,
  );
}

export function endingMessage(
  address: Address,
  instance: ObjectRef,
  ending: Ending,
): NotificationSendOptions {
  const { title, state } = ENDINGS[ending];
  return message(
    address,
    title,
    `${describeObject(instance)}: ${state}`,
    'low',
  );
}
