import { parseEntityRef } from '@backstage/catalog-model';
import type { NotificationSendOptions } from '@backstage/plugin-notifications-node';
import { describeObject, headOf, type Alert } from '@capstan-gitops/core';
import type { Row } from '../../../ownership/OwnershipIndex';

const MAX_TITLE_LENGTH = 255;

/** Brackets would become markup in mail and chat, and PostgreSQL refuses NUL. */
const plain = (text: string) =>
  text.replace(/[<[]/g, '(').replace(/[>\]]/g, ')').replaceAll('\0', '');

/** Nothing while the workload has no entity to link to, or nobody to tell. */
export function notificationOf(
  { object, environment, tenant, entities: [entity] }: Row,
  { type, reason }: Alert,
): NotificationSendOptions | undefined {
  // A workload must not be able to page another team by naming it as its owner.
  const recipient = entity?.guest ? tenant : entity?.responsibleTeam;
  if (!entity || !recipient) return undefined;
  const { kind, namespace, name } = parseEntityRef(entity.ref);
  const state = type === 'degraded' ? 'is degraded' : 'is waiting for you';
  const title = `${name} ${state} in ${environment ?? object.cluster}`;
  return {
    recipients: { type: 'entity', entityRef: recipient },
    payload: {
      title: headOf(title, MAX_TITLE_LENGTH),
      description: plain(`${describeObject(object)}: ${reason ?? type}`),
      link: `/catalog/${namespace}/${kind}/${name}/deployments`,
      severity: type === 'degraded' ? 'high' : 'normal',
      topic: 'rollouts',
    },
  };
}
