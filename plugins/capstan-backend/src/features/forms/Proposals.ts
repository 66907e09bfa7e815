import { ConflictError } from '@backstage/errors';
import type { Target } from '@capstan-gitops/core/forms';
import { LRUCache } from 'lru-cache';
import { createHash, randomBytes } from 'node:crypto';
import type { CodeHost, PullRequest } from '../../git/hosts/CodeHost';
import type { GitRemote } from '../../git/GitRemote';
import {
  BranchTakenError,
  proposeChange,
  type Proposal,
  type Proposed,
} from '../../git/proposeChange';
import { SharedRead } from '../../utils/SharedRead';
import type { GitStore } from './stores/GitStore';
import {
  describeResource,
  versionOf,
  type Identity,
  type Write,
} from './stores/ResourceStore';

/** The longest time until a template's own action has opened what was proposed. */
const PENDING_MS = 30_000;
const RETIRE = 'retire-';

type Change = Identity & Pick<Write, 'resource'>;

const digest = (...parts: unknown[]) =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 6);

/** One target's open pull requests. A branch's name tells which resource it is about, and which version. */
export class Proposals {
  readonly #listing = new SharedRead(async () => this.host().listOpen());
  readonly #pending = new LRUCache<string, { branch: string; by: string }>({
    max: 1_000,
    ttl: PENDING_MS,
  });

  constructor(
    private readonly target: Target,
    /** The branch and folder that the pull requests go to. */
    private readonly place: { branch?: string; folder: string },
    private readonly store: GitStore,
    /** Throws if no integration is for the repository. */
    private readonly host: () => CodeHost,
  ) {}

  /** Gives the open pull requests that create, change or retire a resource. */
  async about(identity: Identity, maxAgeMs: number): Promise<PullRequest[]> {
    const prefix = this.#prefixOf(identity);
    const open = (await this.#listing.get(maxAgeMs)).filter(
      it => it.branch.startsWith(prefix) || this.#isOlderForm(it, identity),
    );
    if (open.some(it => it.branch === this.#pending.get(prefix)?.branch))
      this.#pending.delete(prefix);
    return open;
  }

  isSameChange({ branch }: Pick<PullRequest, 'branch'>, change: Change) {
    return branch.startsWith(this.#stemOf(change));
  }

  /** All who create one resource ask for one branch, so Git gives its name to only one of them. */
  async open(write: Write): Promise<Proposed> {
    this.#requireNotHeld(write);
    const branch = write.base
      ? this.#stemOf(write)
      : `${this.#prefixOf(write)}new`;
    try {
      return await this.store.openPullRequest(write, this.host(), branch);
    } catch (error) {
      if (write.base || !(error instanceof BranchTakenError)) throw error;
      throw error.pullRequest
        ? this.taken(write, error.pullRequest)
        : this.#justAsked('Someone', write);
    } finally {
      this.#listing.clear();
    }
  }

  /** All who retire one version ask for one branch. */
  retire(
    remote: GitRemote,
    found: Change,
    proposal: Omit<Proposal, 'branch'>,
  ): Promise<Proposed> {
    const branch = this.#retirementOf(found);
    return proposeChange(remote, this.host(), { ...proposal, branch }).finally(
      () => this.#listing.clear(),
    );
  }

  retires({ branch }: Pick<PullRequest, 'branch'>, found: Change): boolean {
    return branch.startsWith(this.#retirementOf(found));
  }

  /** The resources that an open pull request retires. */
  async retiringAmong<T extends Change>(
    all: T[],
    maxAgeMs: number,
  ): Promise<T[]> {
    const open = await this.#listing.get(maxAgeMs);
    const retiring = open.filter(it => it.branch.includes(`-${RETIRE}`));
    return all.filter(found => retiring.some(it => this.retires(it, found)));
  }

  /** For a template's own action, which may overwrite a branch that exists. */
  uniqueBranchFor(change: Change): string {
    return `${this.#stemOf(change)}${randomBytes(3).toString('hex')}`;
  }

  /** Keeps a new resource's name, on this replica, while such an action opens its pull request. */
  hold(write: Write, branch: string): void {
    this.#requireNotHeld(write);
    const by = write.submitter.ref;
    if (!write.base) this.#pending.set(this.#prefixOf(write), { branch, by });
  }

  /** The refusal of a new resource whose name an open pull request has. */
  taken(identity: Identity, { url }: PullRequest): ConflictError {
    return new ConflictError(
      `An open pull request creates ${describeResource(this.target, identity)} already: ${url}. Choose another name, or have that one closed.`,
    );
  }

  #requireNotHeld(write: Write): void {
    const other = !write.base && this.#pending.get(this.#prefixOf(write));
    if (!other) return;
    if (other.by !== write.submitter.ref || !this.isSameChange(other, write))
      throw this.#justAsked(other.by, write);
  }

  #justAsked(by: string, identity: Identity): ConflictError {
    return new ConflictError(
      `${by} has just asked for ${describeResource(this.target, identity)}. Choose another name, or try again in a minute if no pull request comes of it.`,
    );
  }

  /** The first release named only the resource in a branch, and its namespace in the title. */
  #isOlderForm({ branch, base, title }: PullRequest, identity: Identity) {
    const [, start] = /^(.+)-[0-9a-f]{8}$/.exec(branch) ?? [];
    const [, named] = /\b(?:Add|Update) (\S+ \S+) for /.exec(title) ?? [];
    return (
      start === this.#startOf(identity) &&
      base === (this.place.branch ?? base) &&
      (!named || named === describeResource(this.target, identity))
    );
  }

  #startOf({ name }: Identity): string {
    return `capstan/${this.target.name}-${name.slice(0, 60)}`;
  }

  #prefixOf(identity: Identity): string {
    const { branch, folder } = this.place;
    const { namespace, name } = identity;
    return `${this.#startOf(identity)}-${digest(branch, folder, namespace, name)}-`;
  }

  #retirementOf(found: Change): string {
    return `${this.#prefixOf(found)}${RETIRE}${digest(versionOf(found.resource))}`;
  }

  #stemOf(change: Change): string {
    return `${this.#prefixOf(change)}${digest(versionOf(change.resource))}`;
  }
}
