import { ConflictError } from '@backstage/errors';
import type {
  RetirementAccepted,
  RetirementPlan,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { LeavingObject } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Target } from '@capstan-gitops/core/forms';
import {
  describeResource,
  type Identity,
  type Stored,
  type Write,
} from '../stores/ResourceStore';

/** A resource that its owner wants to retire. */
export interface Retiring {
  found: Stored;
  /** The resource, and then its Katalog's children. */
  objects: LeavingObject[];
}

export type Preview = Pick<
  RetirementPlan,
  'refusal' | 'underWay' | 'files' | 'prunings' | 'warnings'
>;

export type Removed = Pick<
  RetirementAccepted,
  'repeated' | 'path' | 'commit' | 'pullRequestUrl'
>;

/** Takes a target's resources out of where they are kept. */
export interface Remover {
  /** As it is now. Throws if it cannot be told that there is none. */
  find(identity: Identity): Promise<Stored | undefined>;
  preview(retiring: Retiring): Promise<Preview>;
  /** Throws a ConflictError if the resource has changed since `find`, or if `preview` would refuse. */
  remove(
    retiring: Retiring,
    by: Write['submitter'],
    isDryRun: boolean,
  ): Promise<Removed>;
}

export const NOTHING: Preview = {
  files: [],
  prunings: [],
  warnings: [],
};

export const changedSinceSeen = (target: Target, identity: Identity) =>
  new ConflictError(
    `${describeResource(target, identity)} has changed since you saw what would go with it. Look again.`,
  );
