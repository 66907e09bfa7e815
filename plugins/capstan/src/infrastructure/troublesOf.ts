import {
  gravityOf,
  type InfrastructureResponse,
  type InfrastructureTree,
  type InfrastructureTrouble,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { objectId, pathTo, toBranches, type Branch } from './branches';

/** One reason that something is not ready. */
export interface Trouble extends InfrastructureTrouble {
  /** From the root to the cause, if the tree is at hand. */
  path?: Branch[];
}

function troublesOfTree(tree: InfrastructureTree): Trouble[] {
  const root = toBranches(tree);
  return tree.causes.map(cause => {
    const path = pathTo(root, objectId(cause.object));
    return {
      health: cause.health,
      since: cause.since,
      environment: tree.environment,
      dependency: tree.dependency,
      stale: path.at(-1)?.node.stale,
      instance: tree,
      cause,
      path,
    };
  });
}

/** The causes of all trees, and the failures that are withheld, gravest first. */
export function troublesOf({
  trees,
  withheld,
}: Pick<InfrastructureResponse, 'trees' | 'withheld'>): Trouble[] {
  const failing = withheld
    .filter(it => it.isFailing)
    .map((it): Trouble => ({ ...it, health: 'degraded' }));
  // Within a health, what is known now comes before what was.
  const rank = (it: Trouble) => 2 * gravityOf(it) + (it.stale ? 1 : 0);
  return [...trees.flatMap(troublesOfTree), ...failing].sort(
    (a, b) => rank(a) - rank(b),
  );
}

export function troubleKey(trouble: Trouble): string {
  const { instance, cause, dependency, environment, owner } = trouble;
  const objects = [instance, cause?.object].map(it => it && objectId(it));
  return JSON.stringify([objects, dependency, environment, owner]);
}
