import { ConflictError, ServiceUnavailableError } from '@backstage/errors';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  listAt,
  stringAt,
  stringMapAt,
  type Fields,
} from '@capstan-gitops/core';
import {
  OWNER_LABEL,
  parentOf,
  reviewResource,
} from '@capstan-gitops/core/forms';
import { isDeepStrictEqual } from 'node:util';
import { childPath, describeObject, objectPath } from './cluster';
import type { Deliveries } from './delivery/Deliveries';
import type { Draft } from './Drafts';
import { MAX_OBJECTS, type Verdict } from './dryRun';
import type { ServedForm } from './Forms';
import { describeResource, existsAlready } from './stores/ResourceStore';
import { within } from './within';

const LOOK_UP_MS = 10_000;

/** Another operator's children have the label alone. */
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

/** The children that the resource did not have before. */
function addedChildren({ target }: ServedForm, draft: Draft): Fields[] {
  const { base, children, context } = draft;
  const before = base
    ? reviewResource(target, base.resource, context).children
    : [];
  const paths = new Set(before.map(it => childPath(it.object)));
  return children.map(it => it.object).filter(it => !paths.has(childPath(it)));
}

/** Finds what a draft would share a name with. */
export class Namesakes {
  constructor(
    private readonly parts: {
      deliveries: Deliveries;
      mirror: MirrorService;
    },
  ) {}

  /** Throws unless the name is free in the form's store, and among its open pull requests. */
  async requireFreeName(form: ServedForm, draft: Draft, maxAgeMs: number) {
    if (draft.base) return;
    const { proposals, store, target } = form;
    // In this order, a pull request that is merged meanwhile is seen by one of the two.
    const [open] = (await proposals?.about(draft, maxAgeMs)) ?? [];
    const found = await store?.find(draft, maxAgeMs);
    if (found) throw existsAlready(target, found, draft.resource);
    if (proposals && open) throw proposals.taken(draft, open);
  }

  /** Throws unless a valid draft leaves alone what others have, in the folder and the cluster. */
  async requireNoTakeover(form: ServedForm, draft: Draft): Promise<void> {
    const takeover = await this.#takeover(form, draft);
    if (takeover) throw new ConflictError(takeover);
    await this.parts.deliveries.requireDeliverable(form, draft);
  }

  /** Says what a commit would take over, as far as Capstan may read the cluster. */
  async #takeover(form: ServedForm, draft: Draft): Promise<string | undefined> {
    const { target, settings } = form;
    const clusters = this.parts.mirror.clusters();
    const cluster =
      settings.cluster ??
      (clusters.length === 1 ? clusters[0].name : undefined);
    if (!settings.git || !cluster || draft.crd.state === 'stale')
      return undefined;

    const children = addedChildren(form, draft).slice(0, MAX_OBJECTS);
    const [resource, ...live] = await Promise.all([
      !draft.base && this.#get(cluster, objectPath(target, draft)),
      ...children.map(child => this.#findChild(cluster, child)),
    ]);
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

  /** `verdicts` are those of the resource and its children, if they had a dry run. */
  warnings(draft: Draft, verdicts: Verdict[]): string[] {
    const { base, children, crd, resource } = draft;
    if (base) return [];
    return [resource, ...children.map(it => it.object)]
      .filter((_, index) => verdicts[index]?.exists)
      .map(it => `${describeObject(it)} exists already in ${crd.cluster}.`);
  }

  /** By a list, since the read roles have no `get`. */
  async #findChild(cluster: string, child: Fields): Promise<unknown> {
    const path = childPath(child).replace(
      /\/([^/]+)$/,
      '?fieldSelector=metadata.name%3D$1',
    );
    return listAt(await this.#get(cluster, path), 'items')[0];
  }

  async #get(cluster: string, path: string): Promise<unknown> {
    const answer = await within(
      LOOK_UP_MS,
      this.parts.mirror
        .request(cluster, { method: 'GET', path })
        .catch(() => undefined),
    );
    if (answer?.status === 200) return answer.body;
    // What Capstan may not read is left to the dry run.
    if (answer?.status === 404 || answer?.status === 403) return undefined;
    throw new ServiceUnavailableError(
      `${cluster} could not say whether the name is free. Try again.`,
    );
  }
}
