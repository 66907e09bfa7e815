import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Declaration, Delivered } from '../model';

/** What a workload may inherit from the object that delivers it. */
export function readDelivery(
  { delivery, madeBy }: Declaration,
  object: ObjectRef,
): { delivery?: Delivered; problems: Problem[] } {
  // Its marks are copies. What delivers its instance speaks through that.
  if (madeBy) return { problems: [] };
  if (!delivery?.unverified) return { delivery, problems: [] };
  const { annotations, labels, unverified: fix } = delivery;
  if (Object.keys({ ...annotations, ...labels }).length === 0)
    return { problems: [] };
  const message = `It inherits nothing from its ${delivery.object.kind}, which another team could have made.`;
  return { problems: [{ type: 'rejected', object, message, fix }] };
}
