import { ConflictError } from '@backstage/errors';
import type { GitSettings } from '@capstan-gitops/backstage-plugin-capstan-node';
import { targetOf } from '@capstan-gitops/core/forms';
import type { GitRemote } from '../../../git/GitRemote';
import { ManifestFolder } from '../../../git/ManifestFolder';
import type { GitFile, NewCommit, Snapshot } from '../../../git/Snapshot';
import { isOnBranch } from '../delivery/isOnBranch';
import type { ServedForm } from '../Forms';
import type { FormServices } from '../services';
import {
  describeResource,
  stored,
  type Identity,
  type Stored,
  type Write,
} from '../stores/ResourceStore';
import { Kustomizations } from './Kustomizations';
import { ByHandError, planRemoval } from './planRemoval';
import {
  changedSinceSeen,
  NOTHING,
  type Preview,
  type Removed,
  type Remover,
  type Retiring,
} from './Remover';

/** `find` has just fetched the branch. */
const JUST_READ_MS = 60_000;

type Copy = Stored & { file: GitFile; index: number };

/** Someone else has removed it meanwhile. */
class GoneError extends ConflictError {}

/** Retires by a commit, or by a pull request. */
export class GitRemover implements Remover {
  readonly #folder: ManifestFolder<Copy>;
  readonly #kustomizations = new Kustomizations();
  readonly #remote: GitRemote;

  constructor(
    private readonly services: FormServices,
    private readonly form: ServedForm,
    private readonly git: GitSettings,
  ) {
    const { target } = form;
    this.#remote = services.forms.remoteOf(git);
    this.#folder = new ManifestFolder(
      git.folder,
      [target.kind],
      (object, file, index) =>
        targetOf([target], object)
          ? [{ ...stored(object, file.path), file, index }]
          : [],
    );
  }

  async find(identity: Identity): Promise<Stored | undefined> {
    const found = await this.form.store?.find(identity, 0);
    if (found) return found;
    const unread = await this.#remote.read(JUST_READ_MS, snapshot =>
      this.#unreadable(snapshot, identity),
    );
    // The caller may not be its owner, so the file is not named.
    if (unread)
      throw new ConflictError(
        `A file that may hold ${describeResource(this.form.target, identity)} cannot be read. Have it corrected first.`,
      );
    return undefined;
  }

  async preview(retiring: Retiring): Promise<Preview> {
    const { proposals } = this.form;
    const open = (await proposals?.about(retiring.found, 0)) ?? [];
    const own = open.find(it => proposals?.retires(it, retiring.found));
    const known = {
      ...NOTHING,
      underWay: own && { pullRequestUrl: own.url },
      warnings: open
        .filter(it => it !== own)
        .map(({ url }) => `An open pull request changes it too: ${url}`),
    };
    try {
      const { changes, deliverers } = await this.#remote.read(
        JUST_READ_MS,
        snapshot => this.#plan(snapshot, retiring),
      );
      return {
        ...known,
        files: changes.map(({ content: _, ...file }) => file),
        prunings: deliverers.map(({ subject, pruning, reason }) => ({
          subject,
          pruning,
          reason,
        })),
      };
    } catch (error) {
      if (!(error instanceof ByHandError)) throw error;
      return { ...known, refusal: error.message };
    }
  }

  async remove(
    retiring: Retiring,
    by: Write['submitter'],
    isDryRun: boolean,
  ): Promise<Removed> {
    const { proposals, target } = this.form;
    const { found } = retiring;
    const { path } = found;
    const open = (await proposals?.about(found, 0)) ?? [];
    const own = open.find(it => proposals?.retires(it, found));
    if (own) return { path, pullRequestUrl: own.url, repeated: true };

    const subject = `Retire ${describeResource(target, found)}`;
    const body = `Form: ${target.name}\nRetired-by: ${by.ref}`;
    const plan = async (snapshot: Snapshot): Promise<NewCommit> => ({
      files: (await this.#plan(snapshot, retiring)).changes,
      message: `${subject}\n\n${body}`,
      author: { name: by.name, email: by.email },
    });
    try {
      if (isDryRun) {
        await this.#remote.read(JUST_READ_MS, plan);
        return { path };
      }
      if (!proposals) return { path, commit: await this.#remote.push(plan) };
      const { pullRequest, created } = await proposals.retire(
        this.#remote,
        found,
        { title: `${subject} for ${by.ref}`, body, plan },
      );
      const repeated = !created || undefined;
      return { path, pullRequestUrl: pullRequest.url, repeated };
    } catch (error) {
      if (error instanceof GoneError) return { repeated: true };
      throw error;
    }
  }

  async #plan(snapshot: Snapshot, { found, objects }: Retiring) {
    const { target, proposals } = this.form;
    const subject = describeResource(target, found);
    const all = (await this.#folder.read(snapshot)).flatMap(it => it.found);
    // A copy without a namespace is a patch of it, or the same thing in another overlay.
    const copies = all.filter(
      it =>
        it.name === found.name && [found.namespace, ''].includes(it.namespace),
    );
    const own = copies.find(it => it.namespace === found.namespace);
    if (!own) throw new GoneError(`${subject} has just been removed.`);
    if (copies.length > 1)
      throw new ByHandError(
        `${subject} is defined more than once, in ${copies.map(it => it.path).join(' and ')}. Remove it by hand.`,
      );
    if (own.version !== found.version) throw changedSinceSeen(target, found);
    const leaving = (await proposals?.retiringAmong(all, JUST_READ_MS)) ?? [];
    return planRemoval(snapshot, {
      file: own.file,
      index: own.index,
      objects,
      folder: this.git.folder,
      kustomizations: await this.#kustomizations.read(snapshot),
      followed: this.services
        .deliveryPrunings(objects)
        .filter(isOnBranch(this.git)),
      leaving: leaving.map(it => it.file.path),
    });
  }

  async #unreadable(snapshot: Snapshot, { name }: Identity): Promise<boolean> {
    for (const { file, fault } of await this.#folder.read(snapshot)) {
      if (!fault) continue;
      const text = Buffer.from(await snapshot.read(file)).toString();
      if (text.split(/[^\w.-]+/).includes(name)) return true;
    }
    return false;
  }
}
