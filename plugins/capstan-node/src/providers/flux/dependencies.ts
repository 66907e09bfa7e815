import type { ObjectReader } from '../../extensions/providerApi';
import type { Found } from './findDeliverer';
import { isSameObject } from './mentions';
import type { Deliverer } from './model';

/**
 * What an object waits for, through others that wait. What another namespace's object
 * waits for in turn is that team's affair.
 */
export function rootDependencyOf(
  { kind, cluster, object }: Found,
  objects: Pick<ObjectReader, 'get'>,
): Deliverer | undefined {
  const dependencyOf = ({ state, dependsOn }: Deliverer) => {
    const named = /^dependency '([^']+)'/.exec(state.message ?? '')?.[1];
    const ref = dependsOn.find(to => `${to.namespace}/${to.name}` === named);
    return ref && objects.get(kind, { ...ref, cluster });
  };
  const seen = new Set([object.name]);
  let root = dependencyOf(object);
  while (
    root?.state.reason === 'DependencyNotReady' &&
    root.namespace === object.namespace &&
    !seen.has(root.name)
  ) {
    seen.add(root.name);
    root = dependencyOf(root);
  }
  return root;
}

/**
 * Whether a workload's team may read a dependency's error. A namespace such as `flux-system`
 * holds many teams' objects, and their errors quote their charts and repositories.
 */
export function mayQuote(
  dependency: Deliverer,
  { sourceRef }: Deliverer,
  { namespace }: { namespace: string },
): boolean {
  if ([dependency.namespace, dependency.targetNamespace].includes(namespace))
    return true;
  return Boolean(
    dependency.kind === 'Kustomization' &&
    dependency.sourceRef &&
    sourceRef &&
    isSameObject(dependency.sourceRef, sourceRef),
  );
}
