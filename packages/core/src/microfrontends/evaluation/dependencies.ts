import { headOf } from '../../kubernetes';
import type { Dependency, EvaluatedMicroFrontend } from './model';

type Node = EvaluatedMicroFrontend;

const MAX_NAMED = 5;

/**
 * Resolves an entry of `dependsOn` among the MicroFrontends of that name, given oldest first.
 * Within the class, it prefers the same namespace, and then the oldest accepted.
 */
export function chooseDependency<
  T extends { namespace: string; classId?: string; isAccepted: boolean },
>(dependent: T, sameName: readonly T[]): T | undefined {
  const peers = sameName.filter(it => it.classId === dependent.classId);
  const isNear = (it: T) => it.namespace === dependent.namespace;
  return (
    peers.find(isNear) ??
    peers.find(it => it.isAccepted) ??
    sameName.find(isNear) ??
    peers[0] ??
    sameName[0]
  );
}

function link(node: Node, name: string, target?: Node): Dependency {
  if (!target)
    return { name, state: 'missing', message: `${name} was not found` };
  const { id, classId, object, status } = target;
  if (classId !== node.classId) {
    const message = `${id} belongs to the class ${classId ?? object.frontendClass}`;
    return { name, id, state: 'other-class', message };
  }
  if (status.phase === 'Rejected') {
    const message = `${id} is rejected by the class's namespace policy`;
    return { name, id, state: 'rejected', message };
  }
  return { name, id, state: 'resolved' };
}

/** The roots and all that they lead to, each after those that it leads to. */
export function postOrder<T>(roots: readonly T[], next: (node: T) => T[]): T[] {
  const finished: T[] = [];
  const seen = new Set<T>();
  // Not recursive, as a tenant can make a chain of dependencies of any length.
  const stack = roots.toReversed().map(node => ({ node, isOpen: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    if (top.isOpen) finished.push(top.node);
    if (seen.has(top.node)) continue;
    seen.add(top.node);
    stack.push({ node: top.node, isOpen: true });
    for (const node of next(top.node).toReversed())
      stack.push({ node, isOpen: false });
  }
  return finished;
}

/** The strongly connected component of each node, by Kosaraju's algorithm. */
function componentsOf(edges: Map<string, string[]>): Map<string, string> {
  const finished = postOrder([...edges.keys()], id => edges.get(id)!);
  const reverse = reversed(edges);
  const roots = new Map<string, string>();
  for (const root of finished.reverse()) {
    const pending = [root];
    for (const id of pending) {
      if (roots.has(id)) continue;
      roots.set(id, root);
      for (const dependent of reverse.get(id)!) pending.push(dependent);
    }
  }
  return roots;
}

function reversed(edges: Map<string, string[]>): Map<string, string[]> {
  const reverse = new Map([...edges.keys()].map(id => [id, [] as string[]]));
  for (const [from, targets] of edges)
    for (const target of targets) reverse.get(target)!.push(from);
  return reverse;
}

function linkAll(nodes: ReadonlyMap<string, Node>): void {
  const candidates = [...nodes.values()].map(node => ({
    node,
    namespace: node.object.namespace,
    classId: node.classId,
    isAccepted: node.status.frontendClassRef.accepted,
  }));
  const byName = Map.groupBy(candidates, ({ node }) => node.object.name);
  for (const dependent of candidates) {
    const { node } = dependent;
    node.dependencies = node.object.dependsOn.map(name => {
      const target =
        nodes.get(name) ??
        chooseDependency(dependent, byName.get(name) ?? [])?.node;
      return link(node, name, target);
    });
  }
}

function reportUnmet(node: Node): void {
  const unmet = node.dependencies.filter(it => it.state !== 'resolved');
  if (unmet.length === 0) return;
  const named = unmet
    .slice(0, MAX_NAMED)
    .map(it => headOf(it.message ?? '', 600));
  const more = unmet.length > MAX_NAMED ? '; and more' : '';
  const message = `Dependency ${named.join('; ')}${more}`;
  const has = (...states: Dependency['state'][]) =>
    unmet.some(({ state }) => states.includes(state));
  let reason = 'Reconciling';
  if (has('rejected')) reason = 'NamespaceNotAllowed';
  if (has('cyclic', 'other-class')) reason = 'InvalidConfiguration';
  if (has('missing')) reason = 'MicroFrontendNotFound';
  const type = 'DependenciesResolved';
  node.status.conditions.push({ type, status: 'False', reason, message });
  node.obstacle ??= message;
}

/** Fills in `dependencies`, and withdraws what depends on anything that is not served. */
export function resolveDependencies(nodes: ReadonlyMap<string, Node>): void {
  linkAll(nodes);
  const linked = (node: Node) =>
    node.dependencies.filter(({ state }) => state === 'resolved');
  const edges = new Map(
    Array.from(nodes, ([id, node]) => [id, linked(node).map(it => it.id!)]),
  );

  const components = componentsOf(edges);
  for (const node of nodes.values()) {
    for (const dependency of linked(node)) {
      if (components.get(dependency.id!) !== components.get(node.id)) continue;
      dependency.state = 'cyclic';
      dependency.message = `${dependency.id} leads back to ${node.id} in a cycle`;
    }
    if (linked(node).length < node.dependencies.length) node.isServed = false;
  }

  const dependents = reversed(edges);
  const withdrawn = [...nodes.values()].filter(node => !node.isServed);
  for (const { id } of withdrawn) {
    for (const dependentId of dependents.get(id)!) {
      const dependent = nodes.get(dependentId)!;
      for (const dependency of linked(dependent)) {
        if (dependency.id !== id) continue;
        dependency.state = 'unavailable';
        dependency.message = `${id} is not served`;
      }
      if (dependent.isServed) withdrawn.push(dependent);
      dependent.isServed = false;
    }
  }
  nodes.forEach(reportUnmet);
}
