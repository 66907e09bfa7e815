import { ConflictError, ServiceUnavailableError } from '@backstage/errors';
import {
  listAt,
  stringAt,
  stringMapAt,
  type Fields,
} from '@capstan-gitops/core';
import { OWNER_LABEL, parentOf } from '@capstan-gitops/core/forms';
import { isDeepStrictEqual } from 'node:util';
import { objectPath } from '../../utils/apiPaths';
import { instancesOf } from './arrival';
import { childPath, describeObject } from './cluster';
import type { FormContext } from './delivery/DeliveryChecks';
import type { Draft } from './drafts';
import { MAX_OBJECTS } from './dryRun';
import type { ServedForm } from './Forms';
import { describeResource, existsAlready } from './stores/ResourceStore';
import { withTimeout } from '../../utils/withTimeout';

const LOOK_UP_MS = 10_000;

/** Children that another operator made have the owner label, but no parent annotation. */
function hasSameParent(live: unknown, child: Fields): boolean {
  const [theirs, ours] = [live, child].map(it => ({
    parent: parentOf(stringMapAt(it, 'metadata', 'annotations')),
    label: stringAt(it, 'metadata', 'labels', OWNER_LABEL),
  }));
  return theirs.parent
    ? isDeepStrictEqual(
        { ...theirs.parent, apiVersion: ours.parent?.apiVersion },
        ours.parent,
      )
    : theirs.label === ours.label;
}

/** A child is looked up by a list, since the read roles do not grant `get`. */
const listPathOf = (child: Fields) =>
  childPath(child).replace(/\/([^/]+)$/, '?fieldSelector=metadata.name%3D$1');

/** The children that the resource did not have before. */
function addedChildren({ before, children }: Draft): Fields[] {
  const paths = new Set(before?.children.map(it => childPath(it.object)));
  return children.map(it => it.object).filter(it => !paths.has(childPath(it)));
}

/** Throws unless the name is free in the form's store, and among its open pull requests. */
export async function requireFreeName(
  form: ServedForm,
  draft: Draft,
  maxAgeMs: number,
) {
  if (draft.base) return;
  const { proposals, store, target } = form;
  // In this order, a pull request that is merged meanwhile is seen by one of the two.
  const [open] = (await proposals?.about(draft, maxAgeMs)) ?? [];
  const found = await store?.find(draft, maxAgeMs);
  if (found) throw existsAlready(target, found, draft.resource);
  if (proposals && open) throw proposals.taken(draft, open);
}

/** Throws if a valid draft would take over another resource's objects, in the folder or the cluster. */
export async function requireNoTakeover(
  services: FormContext,
  form: ServedForm,
  draft: Draft,
): Promise<void> {
  const takeover = await findTakeover(services, form, draft);
  if (takeover) throw new ConflictError(takeover);
  await services.deliveries.requireDeliverable(form, draft);
}

/** Says what a commit would take over, as far as Capstan may read the cluster. */
async function findTakeover(
  services: FormContext,
  form: ServedForm,
  draft: Draft,
): Promise<string | undefined> {
  const { target, settings } = form;
  const clusters = services.mirror.clusters();
  const sole = clusters.length === 1 ? clusters[0].name : undefined;
  // A form that names no cluster may deliver to any. What it took over, it could then retire.
  const cluster =
    settings.cluster ??
    sole ??
    (target.wholeKind &&
      (instancesOf(services, form, draft)[0]?.cluster ?? draft.crd.cluster));
  if (!settings.git || !cluster || draft.crd.state === 'stale')
    return undefined;

  const children = addedChildren(draft).slice(0, MAX_OBJECTS);
  const [resource, ...lists] = await Promise.all([
    !draft.base && lookUp(services, cluster, objectPath(target, draft)),
    ...children.map(child => lookUp(services, cluster, listPathOf(child))),
  ]);
  const live = lists.map(list => listAt(list, 'items')[0]);
  if (resource)
    return `${describeResource(target, draft)} exists already in ${cluster}, though not in the form's folder. Choose another name.`;
  const taken = children.find(
    (child, index) => live[index] && !hasSameParent(live[index], child),
  );
  return (
    taken &&
    `${describeObject(taken)} exists already in ${cluster}, and does not belong to ${describeResource(target, draft)}. Choose another name.`
  );
}

async function lookUp(
  services: FormContext,
  cluster: string,
  path: string,
): Promise<unknown> {
  const request = services.mirror.request(cluster, { method: 'GET', path });
  const answer = await withTimeout(LOOK_UP_MS, request).catch(() => undefined);
  if (answer?.status === 200) return answer.body;
  // What Capstan may not read is left to the dry run.
  if (answer?.status === 404 || answer?.status === 403) return undefined;
  throw new ServiceUnavailableError(
    `${cluster} could not say whether the name is free. Try again.`,
  );
}
