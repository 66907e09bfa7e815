import type {
  DeliveryFailure,
  ProviderWorkload,
} from '../../extensions/providerApi';
import { failedAfterApply, isRenderError } from './helmErrors';
import { isWorkloadKind } from './inventory';
import { isSameObject, mentionsIn } from './mentions';
import type { Deliverer, HelmRelease } from './model';

type Verdict = Pick<DeliveryFailure, 'stage' | 'blockedBy'> | undefined;

/** The manifests were applied, so the workload's own diagnoses tell what is wrong with it. */
const AFTER_THE_APPLY = ['HealthCheckFailed', 'PruneFailed', 'TestFailed'];
const UNRENDERED = ['BuildFailed', 'ValuesError', 'ChartMutateError'];
const HOOK = /\b((?:pre|post)-(?:install|upgrade))\b/;
/** Helm's client-side apply names no namespace. */
const PATCHED = /cannot patch "([^"]+)" with kind (\w+)/g;

/** An apply stops at the first object that the cluster refuses. */
function refusalOf(message: string, workload: ProviderWorkload): Verdict {
  const { namespace } = workload;
  const patched = Array.from(message.matchAll(PATCHED), ([, name, kind]) => ({
    kind,
    namespace,
    name,
  }));
  const refused = [...patched, ...mentionsIn(message)];
  if (refused.length === 0) return { stage: 'blocked' };
  if (refused.some(it => isSameObject(it, workload))) return { stage: 'apply' };
  // Flux does not say whether this workload has a change waiting. It may need what is
  // beside it, such as a ConfigMap, but another workload's trouble is that one's own.
  const [{ kind, name, ...first }] = refused;
  return first.namespace === namespace && !isWorkloadKind(kind)
    ? { stage: 'blocked', blockedBy: `the ${kind} ${name}` }
    : undefined;
}

function releaseVerdict(
  object: HelmRelease,
  workload: ProviderWorkload,
): Verdict {
  const { message = '' } = object.state;
  if (isRenderError(message)) return { stage: 'render' };
  if (failedAfterApply(message)) return undefined;
  const hook = HOOK.exec(message)?.[1];
  return hook
    ? { stage: 'blocked', blockedBy: `a ${hook} hook` }
    : refusalOf(message, workload);
}

function verdictOf(object: Deliverer, workload: ProviderWorkload): Verdict {
  const { cause = '', message = '' } = object.state;
  if (AFTER_THE_APPLY.includes(cause)) return undefined;
  if (UNRENDERED.includes(cause) || /path not found/.test(message))
    return { stage: 'render' };
  if (cause === 'ReconciliationFailed') return refusalOf(message, workload);
  if (object.kind === 'HelmRelease' && /^(Install|Upgrade)Failed$/.test(cause))
    return releaseVerdict(object, workload);
  return { stage: 'blocked' };
}

/**
 * What an object's own failure means for one of its workloads.
 *
 * @param message - The cause, as that workload's team may see it.
 */
export function failureOf(
  object: Deliverer,
  workload: ProviderWorkload,
  message: string,
): DeliveryFailure | undefined {
  const { health, isRolledBack, since } = object.state;
  if (health !== 'degraded') return undefined;
  const verdict = verdictOf(object, workload);
  // A rollback takes back every workload's change, and leaves no failing pod to tell of it.
  if (isRolledBack && verdict?.stage !== 'apply')
    return { stage: 'reverted', message, since };
  return verdict && { ...verdict, message, since };
}
