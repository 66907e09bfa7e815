import type {
  DeliveryFailure,
  ProviderWorkload,
  Stoppage,
} from '../../extensions/providerApi';
import type { Stage } from './chain';
import { SOURCE_KINDS } from './kinds';
import { isSameObject, mentionsIn } from './mentions';
import type { Reference } from './model';

/** How a stage is doing for an object that it applies, in words that the workload's team may read. */
type Judge = (
  stage: Stage,
  applied: ProviderWorkload,
) => { message?: string; failure?: DeliveryFailure; blocker?: Reference };

/** A release is one service's, but a Kustomization's checks may fail for a neighbour. */
const failedAfterApplying = ({ object }: Stage, applied: Reference) =>
  object.state.health === 'degraded' &&
  (object.kind === 'HelmRelease' ||
    mentionsIn(object.state.message ?? '').some(it =>
      isSameObject(it, applied),
    ));

/** The objects at the root of a workload's failed delivery. */
export function stoppagesOf(
  workload: ProviderWorkload,
  [own, parent]: Stage[],
  judge: Judge,
): Stoppage[] {
  function stoppageAt(stage: Stage, applied: ProviderWorkload): Stoppage[] {
    const {
      message = 'Flux gives no reason.',
      failure,
      blocker,
    } = judge(stage, applied);
    if (!failure && !(stage === own && failedAfterApplying(stage, applied)))
      return [];
    const { kind, namespace, name } = blocker ?? stage.object;
    const cause = { cluster: stage.cluster, namespace, kind, name };
    const isSource = SOURCE_KINDS.has(kind);
    const reason = (blocker && failure?.message) || message;
    return [{ cause, isSource, reason }];
  }
  const { kind, namespace, name, isSuspended } = own.object;
  // A release's version and values are edited in the source of the Kustomization above it.
  const above =
    parent && kind === 'HelmRelease' && !isSuspended
      ? stoppageAt(parent, { ...workload, kind, namespace, name })
      : [];
  const found = stoppageAt(own, workload);
  const isNew = ({ cause }: Stoppage) =>
    !found.some(it => isSameObject(it.cause, cause));
  return [...found, ...above.filter(isNew)];
}
