import { ConflictError } from '@backstage/errors';
import type { Target } from '@capstan-gitops/core/forms';
import { LRUCache } from 'lru-cache';
import { createHash, randomBytes } from 'node:crypto';
import type {
  ListPullRequests,
  OpenPullRequest,
} from '../../git/openPullRequests';
import { SharedRead } from '../../utils/SharedRead';
import {
  describeResource,
  versionOf,
  type Identity,
  type Write,
} from './stores/ResourceStore';

/** The longest time from a proposal until the Git host lists its pull request. */
const PENDING_MS = 30_000;

type Change = Identity & Pick<Write, 'resource'>;

const digest = (...parts: unknown[]) =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 6);

/** One target's open pull requests. A branch's name tells which resource it is about, and which version. */
export class Proposals {
  readonly #listing = new SharedRead(() => this.list());
  readonly #pending = new LRUCache<string, { branch: string; by: string }>({
    max: 1_000,
    ttl: PENDING_MS,
  });

  constructor(
    private readonly target: Target,
    /** The branch and folder that the pull requests go to. */
    private readonly place: { branch?: string; folder: string },
    private readonly list: ListPullRequests,
  ) {}

  /** Gives the open pull requests that create or change a resource. */
  async about(
    identity: Identity,
    maxAgeMs: number,
  ): Promise<OpenPullRequest[]> {
    const prefix = this.#prefixOf(identity);
    const open = (await this.#listing.get(maxAgeMs)).filter(({ branch }) =>
      branch.startsWith(prefix),
    );
    if (open.some(it => it.branch === this.#pending.get(prefix)?.branch))
      this.#pending.delete(prefix);
    return open;
  }

  isSameChange({ branch }: Pick<OpenPullRequest, 'branch'>, change: Change) {
    return branch.startsWith(this.#stemOf(change));
  }

  /** A branch of its own, so that no submission replaces another's. */
  branchFor(change: Change): string {
    return `${this.#stemOf(change)}${randomBytes(3).toString('hex')}`;
  }

  /** Keeps a new resource's name while its pull request is being opened. */
  hold(write: Write, branch: string): void {
    if (write.base) return;
    const prefix = this.#prefixOf(write);
    const by = write.submitter.ref;
    const other = this.#pending.get(prefix);
    if (other && !(other.by === by && this.isSameChange(other, write)))
      throw new ConflictError(
        `${other.by} has just asked for ${describeResource(this.target, write)}. Choose another name, or try again in a minute if no pull request comes of it.`,
      );
    this.#pending.set(prefix, { branch, by });
  }

  /** The refusal of a new resource whose name an open pull request has. */
  taken(identity: Identity, { url }: OpenPullRequest): ConflictError {
    return new ConflictError(
      `An open pull request creates ${describeResource(this.target, identity)} already: ${url}. Choose another name, or have that one closed.`,
    );
  }

  #prefixOf({ namespace, name }: Identity): string {
    const { branch, folder } = this.place;
    const target = this.target.name;
    return `capstan/${target}-${name.slice(0, 60)}-${digest(branch, folder, namespace, name)}-`;
  }

  #stemOf(change: Change): string {
    return `${this.#prefixOf(change)}${digest(versionOf(change.resource))}`;
  }
}
