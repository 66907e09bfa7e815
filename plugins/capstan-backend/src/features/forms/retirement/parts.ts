import {
  nodesOf,
  type InfrastructureNode,
  type RetiredPart,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { InfrastructureIndexService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { refOf, type Fields } from '@capstan-gitops/core';

type Index = Pick<InfrastructureIndexService, 'get' | 'definitions'>;

function partOf(index: Index, node: InfrastructureNode): RetiredPart {
  const { cluster, kind, namespace, name, externalName } = node;
  const part = { cluster, kind, namespace, name };
  if (node.absence) return { ...part, fate: 'unknown', note: node.message };
  const isExternal = node.role === 'managed' || undefined;
  const shown = { ...part, isExternal, externalName };
  if (node.stale)
    return { ...shown, fate: 'unknown', note: 'It cannot be read just now.' };
  const fate = isExternal
    ? (index.get(refOf(node))?.found.onDeletion ?? 'unknown')
    : 'deleted';
  const isPaused = node.health === 'paused' && node.role !== 'workload';
  const note = isPaused
    ? 'It is paused, and stays until it is resumed.'
    : undefined;
  return { ...shown, fate, note };
}

/** What an instance has made, and what is not known of that. */
export function partsOfTree(index: Index, tree: InfrastructureNode) {
  const nodes = nodesOf(tree);
  const { cluster } = tree;
  const said = (isSo: boolean, text: string) => (isSo ? [text] : []);
  return {
    parts: nodes
      .slice(1)
      .filter(it => it.absence !== 'missing')
      .map(it => partOf(index, it)),
    unknowns: [
      ...said(
        nodes.some(it => it.isTruncated),
        `In ${cluster} it has made more objects than can be listed.`,
      ),
      ...said(
        tree.stale !== undefined,
        `It cannot be read in ${cluster} just now, so this is what it had made earlier.`,
      ),
    ],
    warnings: [
      ...said(
        nodes.some(it => it.hasSecrets),
        `The Secrets that it has made in ${cluster} go too.`,
      ),
      ...nodes
        .filter(
          it =>
            it.kind === 'Namespace' && !it.group && it.absence !== 'missing',
        )
        .map(
          it =>
            `All that is in the namespace ${it.name} in ${cluster} goes too, whoever put it there.`,
        ),
      ...said(
        tree.health === 'paused',
        `It is paused in ${cluster}, so its deletion may wait until it is resumed.`,
      ),
    ],
  };
}

/** A form of a plain CRD may make a cloud resource with no instance in between. */
export function asExternalPart(
  index: Index,
  resource: Fields,
  named: Pick<RetiredPart, 'kind' | 'namespace' | 'name'>,
): RetiredPart[] {
  const [reading] = [...index.definitions().keys()].flatMap(
    it => it.readManaged?.(resource) ?? [],
  );
  if (!reading) return [];
  const { externalName, onDeletion: fate = 'unknown' } = reading;
  return [{ ...named, isExternal: true, externalName, fate }];
}
