import { byKeys, type KubeObject } from '../../kubernetes';
import type { FrontendClass } from '../resources/readClass';

/** Sorts by age. The older object wins every clash, so that a new one displaces nothing. */
export const oldestFirst = byKeys<Omit<KubeObject, 'uid'>>(it => [
  it.createdAt,
  it.namespace,
  it.name,
]);

type Gate = Pick<FrontendClass, 'namespace' | 'namespacePolicy'>;

export function admitsNamespace(
  { namespacePolicy, namespace: own }: Gate,
  namespace: string,
): boolean {
  if (namespacePolicy.from === 'All') return true;
  return namespacePolicy.from === 'Same'
    ? namespace === own
    : namespacePolicy.namespaces.includes(namespace);
}

/**
 * Chooses among the classes of the wanted name, given oldest first: that of
 * its own namespace, else the oldest that admits it, else the oldest.
 */
export function chooseClass<T extends Gate>(
  { namespace }: { namespace: string },
  sameName: readonly T[],
): T | undefined {
  return (
    sameName.find(it => it.namespace === namespace) ??
    sameName.find(it => admitsNamespace(it, namespace)) ??
    sameName[0]
  );
}
