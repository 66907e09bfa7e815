import { pathOf, type StringMap } from '../../kubernetes';
import type { AreaRequest } from '../areas/model';
import { selectArea } from '../areas/selectArea';
import type {
  EvaluatedClass,
  EvaluatedMicroFrontend,
  Registry,
} from '../evaluation/model';
import { type ElementAttribute } from '../resources/model';
import { addressOf } from './addresses';

/** A context area in the form that Polyfea's client reads. */
export function contextArea(
  registry: Registry,
  frontendClass: EvaluatedClass,
  request: AreaRequest,
) {
  function valueOf(
    { value, microfrontendPath }: ElementAttribute,
    owner?: EvaluatedMicroFrontend,
  ) {
    if (!microfrontendPath) return value ?? '';
    const { path, microfrontend: named } = microfrontendPath;
    const target = named ? registry.microFrontends.get(pathOf(named)) : owner;
    return target?.isServed && target.classId === frontendClass.id
      ? addressOf(target, path)
      : undefined;
  }

  const attributesOf = (
    attributes: ElementAttribute[],
    owner?: EvaluatedMicroFrontend,
  ): StringMap =>
    Object.fromEntries(
      attributes.flatMap(attribute => {
        const value = valueOf(attribute, owner);
        return value === undefined ? [] : [[attribute.name, value]];
      }),
    );

  function specOf(it: EvaluatedMicroFrontend) {
    const { modulePath, staticPaths } = it.object;
    return {
      module: modulePath ? addressOf(it, modulePath) : undefined,
      dependsOn: it.dependencies.flatMap(
        ({ id = '' }) => registry.microFrontends.get(id)?.key ?? [],
      ),
      resources: staticPaths.map(resource => ({
        kind: resource.kind,
        href: addressOf(it, resource.path, resource.proxy),
        attributes: attributesOf(resource.attributes, it),
        waitOnLoad: resource.waitOnLoad,
      })),
    };
  }

  const selection = selectArea(registry, frontendClass, request);
  return {
    elements: selection.elements.map(
      ({ component: { object }, microFrontend }) => ({
        tagName: object.element,
        microfrontend: microFrontend?.key,
        attributes: attributesOf(object.attributes, microFrontend),
        style: Object.fromEntries(object.style.map(it => [it.name, it.value])),
      }),
    ),
    microfrontends: Object.fromEntries(
      selection.microFrontends.map(it => [it.key, specOf(it)]),
    ),
  };
}
