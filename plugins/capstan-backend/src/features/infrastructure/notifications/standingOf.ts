import type { Composed } from '@capstan-gitops/backstage-plugin-capstan-node';
import { objectKey } from '@capstan-gitops/core';
import type { Address } from '../../../notifications/message';
import type {
  SentNotifications,
  Subject,
} from '../../../notifications/SentNotifications';
import type { SharedServices } from '../../../services/SharedServices';
import type { Ref } from '../nodes';
import { whyUnread } from '../remembered';
import type { Trees } from '../Trees';
import type { Standing, Trouble } from './steps';

export const subjectOf = (instance: Ref): Subject => ({
  ...instance,
  isInstance: true,
});

/** An episode is one, whatever its messages do. Only a failure is news after a long wait. */
export const alertFor = (trouble: Trouble) =>
  ({
    type: 'degraded',
    id: trouble,
    plainId: trouble,
    covers: trouble === 'failing' ? ['stuck'] : [],
  }) as const;

/** Nothing for an instance that is not held. */
export function identityOf(
  { graph, infrastructure }: SharedServices,
  instance: Ref,
): Address['identity'] {
  const uid = infrastructure.get(instance)?.found.uid;
  const reading = graph.components.readingOf(graph.refTo(instance) ?? instance);
  return uid === undefined ? undefined : { uid, owner: reading?.owner };
}

/** A nested instance is told of as its root, unless it has an entity and the root is not its owner's. */
function isToldAsPart(
  { graph, infrastructure }: SharedServices,
  instance: Composed,
): boolean {
  const root = infrastructure.ancestorsOf(instance).at(-1);
  if (!root) return false;
  const [own, above] = [instance, root].map(({ object }) =>
    graph.components.readingOf(graph.refTo(object) ?? object),
  );
  return (
    !own?.claim || (above?.claim !== undefined && above.owner === own.owner)
  );
}

/** Nothing for a part of another instance, or while old data is all there is. */
export function standingOf(
  services: SharedServices,
  trees: Trees,
  sent: SentNotifications,
  instance: Ref,
): Standing | undefined {
  const { graph, infrastructure } = services;
  const subject = subjectOf(instance);
  const root = infrastructure.get(instance);
  const isOpen = sent.has(subject);
  if (!isOpen && (!root || isToldAsPart(services, root))) return undefined;
  if (whyUnread(services, instance)) return undefined;
  const { uid, owner } = identityOf(services, instance) ?? {};
  const told = sent.noticeOf(subject);
  const then = told?.identity;
  // A namesake may be another team's, so the episode ends before its own begins.
  const examined =
    then && then.uid !== uid ? undefined : trees.examine(instance);
  const hasNewOwner = Boolean(then?.owner && owner && then.owner !== owner);
  return {
    tree: examined?.tree,
    isPending: examined?.isPending ?? false,
    isOpen,
    notice: told,
    hasTold: trouble =>
      !hasNewOwner && sent.hasTold(subject, alertFor(trouble)),
    mayHaveParts: node => infrastructure.instanceKindOf(node) !== undefined,
    about({ object, role }) {
      const workload = role === 'workload' && graph.refTo(object);
      const notice = workload ? sent.noticeOf(workload) : undefined;
      return {
        createdAt: infrastructure.get(object)?.found.createdAt,
        isDiagnosed: examined?.diagnosed.includes(objectKey(object)),
        isTold:
          notice &&
          notice.type !== 'waiting' &&
          notice.recipient === (owner ?? notice.recipient),
      };
    },
  };
}
