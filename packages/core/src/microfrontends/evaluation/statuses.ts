import { pathOf } from '../../kubernetes';
import { type PolyfeaShape } from '../resources/model';
import type { FrontendClass } from '../resources/readClass';
import { serviceUrl, type MicroFrontend } from '../resources/readMicroFrontend';
import type { ReportedCondition } from '../resources/readStatus';
import type { WebComponent } from '../resources/readWebComponent';
import { admitsNamespace } from './binding';
import type { MicroFrontendStatus, ServiceLookup, Status } from './model';

/** A condition without its type. */
type Finding = Omit<ReportedCondition, 'type'>;

const NOT_ALLOWED =
  'Namespace not allowed by MicroFrontendClass namespace policy';

const findingOf =
  (status: Finding['status']) =>
  (reason: string, message: string): Finding => ({ status, reason, message });
const fails = findingOf('False');
const holds = (message: string) => findingOf('True')('Successful', message);
const unknown = (message: string) => findingOf('Unknown')('Error', message);
const invalid = (faults: string[]) =>
  fails('InvalidConfiguration', faults.join('; '));

function conditions(byType: Record<string, Finding | undefined>) {
  return Object.entries(byType).flatMap(([type, finding]) =>
    finding ? { type, ...finding } : [],
  );
}

export function classStatus({ faults }: FrontendClass): Status {
  const isValid = faults.length === 0;
  const Ready = isValid
    ? holds('MicroFrontendClass is ready')
    : invalid(faults);
  return {
    phase: isValid ? 'Ready' : 'Invalid',
    conditions: conditions({ Ready }),
  };
}

export interface StatusContext {
  shape: PolyfeaShape;
  bound?: FrontendClass;
  areClassesUnread: boolean;
  lookup?: ServiceLookup;
}

function serviceFinding({ service }: MicroFrontend, seen?: ServiceLookup) {
  if (!service)
    return fails('InvalidConfiguration', 'Unable to resolve service URL');
  if (service.type === 'external' || !seen || seen.state === 'found')
    return holds('Service URL resolved successfully');
  const subject = `Service ${pathOf(service)}`;
  return seen.state === 'missing'
    ? fails('ServiceNotFound', `${subject} not found`)
    : unknown(`${subject} cannot be looked up: ${seen.reason}`);
}

function classFinding({ shape, bound, areClassesUnread }: StatusContext) {
  if (bound) return holds('Bound to MicroFrontendClass');
  if (areClassesUnread) return unknown('MicroFrontendClasses cannot be read');
  const where = shape === 'v0.4' ? ' in namespace' : '';
  return fails('FrontendClassNotFound', `MicroFrontendClass not found${where}`);
}

/** Every condition is judged; the phase follows the failure that is hardest to fix. */
export function microFrontendStatus(
  object: MicroFrontend,
  context: StatusContext,
): MicroFrontendStatus {
  const { bound, lookup } = context;
  const service = serviceFinding(object, lookup);
  const binding = classFinding(context);
  const accepted = !!bound && admitsNamespace(bound, object.namespace);
  const refusal =
    bound && !accepted ? fails('NamespaceNotAllowed', NOT_ALLOWED) : undefined;

  const verdict = (): [MicroFrontendStatus['phase'], Finding] => {
    if (object.faults.length > 0) return ['Failed', invalid(object.faults)];
    if (!bound)
      return [binding.status === 'False' ? 'Failed' : 'Pending', binding];
    if (refusal) return ['Rejected', refusal];
    if (service.status !== 'True')
      return ['Pending', fails('Reconciling', 'Service not yet resolved')];
    if (bound.faults.length > 0) {
      const message = 'Waiting for MicroFrontendClass to be valid';
      return ['Pending', fails('Reconciling', message)];
    }
    return ['Ready', holds('MicroFrontend is ready')];
  };
  const [phase, ready] = verdict();

  return {
    phase,
    conditions: conditions({
      Ready: ready,
      ServiceResolved: service,
      FrontendClassBound: binding,
      NamespacePolicyValid:
        bound && (refusal ?? holds('Namespace is allowed by policy')),
      Accepted: bound ? (refusal ?? holds('MicroFrontend accepted')) : binding,
    }),
    resolvedServiceURL: object.service && serviceUrl(object.service),
    frontendClassRef: {
      name: object.frontendClass,
      namespace: bound?.namespace || undefined,
      accepted,
    },
    rejectionReason: refusal?.message,
  };
}

export function webComponentStatus(
  { faults, namespace, microFrontend: ref }: WebComponent,
  owner: { phase: string; bound?: FrontendClass } | undefined,
  areOwnersUnread: boolean,
): Status {
  const notFound = 'MicroFrontendNotFound';
  const absence = areOwnersUnread
    ? unknown('MicroFrontends cannot be read')
    : fails(notFound, 'MicroFrontend not found in namespace');

  const verdict = (): [phase: string, Finding] => {
    if (faults.length > 0) return ['Failed', invalid(faults)];
    if (ref && !owner) {
      return areOwnersUnread
        ? ['Pending', absence]
        : [notFound, fails(notFound, 'MicroFrontend not found')];
    }
    if (owner && owner.phase !== 'Ready') {
      const message = 'Waiting for MicroFrontend to be ready';
      return ['Pending', fails('Reconciling', message)];
    }
    if (owner?.bound && !admitsNamespace(owner.bound, namespace))
      return ['Failed', fails('NamespaceNotAllowed', NOT_ALLOWED)];
    return ['Ready', holds('WebComponent is ready')];
  };
  const [phase, ready] = verdict();

  return {
    phase,
    conditions: conditions({
      Ready: ready,
      MicroFrontendResolved:
        ref && (owner ? holds('MicroFrontend found and resolved') : absence),
    }),
    microFrontendRef: ref && { ...ref, found: owner !== undefined },
  };
}
