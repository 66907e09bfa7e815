import { parseEntityRef } from '@backstage/catalog-model';
import type { NotificationSendOptions } from '@backstage/plugin-notifications-node';
import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { headOf } from '@capstan-gitops/core';

export const MAX_TITLE_LENGTH = 255;
const MAX_NAMED = 10;

/** The topic of the notifications that link to each tab. */
const TOPICS = { deployments: 'rollouts', infrastructure: 'infrastructure' };

/** Whom to tell, and of what. It is stored, since the subject may be gone by the end. */
export interface Address {
  recipient: string;
  entityRef: string;
  environment: string;
  /** For a delivery that has stopped: the workload that was named. */
  workload?: ObjectRef;
  /** For an instance: the part that was named as the cause. */
  part?: ObjectRef;
  /** For an instance: which one of its name it was, and the owner that it had. */
  identity?: { uid: string; owner?: string };
}

/** Brackets would become markup in mail and chat, and PostgreSQL refuses NUL. */
const plain = (text: string) =>
  text
    .replace(/ < (?=\d)/g, ' is below ')
    .replace(/ > (?=\d)/g, ' is above ')
    .replace(/[<[]/g, '(')
    .replace(/[>\]]/g, ')')
    .replaceAll('\0', '');

/** Gives the function that makes a notification with a link to an entity's tab. */
export function messagesFor(tab: keyof typeof TOPICS) {
  return (
    { recipient, entityRef, environment }: Address,
    state: string,
    description: string,
    severity: NotificationSendOptions['payload']['severity'],
  ): NotificationSendOptions => {
    const { kind, namespace, name } = parseEntityRef(entityRef);
    return {
      recipients: { type: 'entity', entityRef: recipient },
      payload: {
        title: headOf(`${name} ${state} in ${environment}`, MAX_TITLE_LENGTH),
        description: plain(description),
        link: `/catalog/${namespace}/${kind}/${name}/${tab}`,
        severity,
        topic: TOPICS[tab],
      },
    };
  };
}

/** Lists the first few. */
export function someOf(names: string[]): string {
  const more = names.length - MAX_NAMED;
  return [...names.slice(0, MAX_NAMED), more > 0 ? `${more} more` : []]
    .flat()
    .join(', ');
}
