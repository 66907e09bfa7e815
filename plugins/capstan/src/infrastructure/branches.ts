import type {
  InfrastructureNode,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { kindLabel } from '../shared/objectRefs';

/** A node, with its place in the tree. */
export interface Branch {
  id: string;
  node: InfrastructureNode;
  /** Counted from 1. */
  level: number;
  parent?: Branch;
  children: Branch[];
}

/** Names an object in the URL: "production/Bucket.s3.example.com/shop/logs". */
export function objectId(ref: ObjectRef): string {
  return [ref.cluster, kindLabel(ref), ref.namespace, ref.name].join('/');
}

/** A reference that is written twice is shown once, so that each id is unique. */
export function toBranches(root: InfrastructureNode): Branch {
  const seen = new Set<string>();
  function grow(node: InfrastructureNode, parent?: Branch): Branch {
    const id = objectId(node);
    const level = (parent?.level ?? 0) + 1;
    const branch: Branch = { id, node, level, parent, children: [] };
    seen.add(id);
    for (const child of node.children) {
      if (!seen.has(objectId(child))) branch.children.push(grow(child, branch));
    }
    return branch;
  }
  return grow(root);
}

/** In reading order, without what is below the folded ids. */
export function flatten(root: Branch, folded?: ReadonlySet<string>): Branch[] {
  const below = folded?.has(root.id) ? [] : root.children;
  return [root, ...below.flatMap(it => flatten(it, folded))];
}

/** The way from the root to a node, or nothing if the tree lacks it. */
export function pathTo(root: Branch, id: string | undefined): Branch[] {
  const path: Branch[] = [];
  for (let at = flatten(root).find(it => it.id === id); at; at = at.parent) {
    path.unshift(at);
  }
  return path;
}

/** The id of the element that stands for a node, in the graph or the table. */
export function elementId(instance: string, object: string): string {
  return `capstan-${encodeURIComponent(`${instance} ${object}`)}`;
}
