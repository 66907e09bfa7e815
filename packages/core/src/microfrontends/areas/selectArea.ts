import { byKeys, pathOf } from '../../kubernetes';
import { admitsNamespace } from '../evaluation/binding';
import { postOrder } from '../evaluation/dependencies';
import type {
  EvaluatedClass,
  EvaluatedMicroFrontend,
  EvaluatedWebComponent,
  Registry,
} from '../evaluation/model';
import { matchDisplayRules } from './displayRules';
import type {
  AreaRequest,
  AreaSelection,
  ExcludedElement,
  ExclusionCause,
  ShownElement,
} from './model';

const inAreaOrder = byKeys(({ object }: EvaluatedWebComponent) => [
  -object.priority,
  object.element.toLowerCase(),
  object.name,
  object.namespace,
]);

/** What keeps a component out of every area of a class. */
function exclusionOf(
  { object }: EvaluatedWebComponent,
  owner: EvaluatedMicroFrontend | undefined,
  { id, object: frontendClass }: EvaluatedClass,
): [ExclusionCause, string] | undefined {
  if (owner?.classId && owner.classId !== id) {
    const where = `the class ${owner.classId}`;
    return ['other-class', `MicroFrontend ${owner.id} is bound to ${where}`];
  }
  if (frontendClass.faults.length > 0)
    return ['invalid', `The class is invalid: ${frontendClass.faults[0]}`];
  if (object.faults.length > 0) return ['invalid', object.faults.join('; ')];
  if (object.microFrontend && !owner) {
    const wanted = pathOf(object.microFrontend);
    return ['microfrontend-not-found', `MicroFrontend ${wanted} was not found`];
  }
  const blame = `MicroFrontend ${owner?.id} is not served: ${owner?.obstacle}`;
  if (owner?.status.phase === 'Rejected') return ['namespace-policy', blame];
  if (owner && owner.status.phase !== 'Ready')
    return ['microfrontend-not-ready', blame];
  if (!admitsNamespace(frontendClass, object.namespace)) {
    const message = `The class's policy does not allow the namespace ${object.namespace}`;
    return ['namespace-policy', message];
  }
  return owner && !owner.isServed ? ['dependency', blame] : undefined;
}

/** Some served MicroFrontends and all that they depend on, dependencies first. */
export function dependencyClosure(
  registry: Registry,
  roots: readonly EvaluatedMicroFrontend[],
): EvaluatedMicroFrontend[] {
  return postOrder(roots, ({ dependencies }) =>
    dependencies.flatMap(
      ({ id = '' }) => registry.microFrontends.get(id) ?? [],
    ),
  );
}

/** What a context area shows, and why it shows nothing else. */
export function selectArea(
  registry: Registry,
  frontendClass: EvaluatedClass,
  request: AreaRequest,
): AreaSelection {
  const { take = 0 } = request;
  const elements: ShownElement[] = [];
  const excluded: ExcludedElement[] = [];
  const components = [...registry.webComponents.values()].sort(inAreaOrder);

  for (const component of components) {
    const { object, shape, microFrontendId = '' } = component;
    const microFrontend = registry.microFrontends.get(microFrontendId);
    const barrier = exclusionOf(component, microFrontend, frontendClass);
    if (barrier) {
      const [cause, message] = barrier;
      excluded.push({ component, cause, message, misses: [] });
      continue;
    }
    const verdict = matchDisplayRules(object.displayRules, request, shape);
    if (!verdict.matches) {
      const { misses } = verdict;
      const message = misses.length
        ? 'No display rule matches'
        : 'It has no display rules';
      excluded.push({ component, cause: 'display-rules', message, misses });
    } else if (take > 0 && elements.length >= take) {
      const message = `It matches, but the area takes only the first ${take}`;
      excluded.push({ component, cause: 'take', message, misses: [] });
    } else {
      elements.push({ component, microFrontend, rule: verdict.rule });
    }
  }

  const used = elements.flatMap(({ microFrontend }) => microFrontend ?? []);
  const microFrontends = dependencyClosure(registry, used);
  return { elements, microFrontends, excluded };
}
