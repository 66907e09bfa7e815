import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { GIT_ENV } from '../../git/Repository';
import { run } from '../../support/processes';
import { messageOf } from '../../support/waitFor';
import { digestOf } from './applying';
import { type FluxObject, GIT_REPOSITORY, type Reference } from './kinds';
import { failed, now, type Outcome, succeeded } from './status';

export type GitRepository = FluxObject<
  { url: string; ref?: { branch?: string; tag?: string } },
  { artifact: { revision: string } }
>;

export interface Checkout {
  /** `REF@sha1:COMMIT` */
  revision: string;
  path: string;
}

/** An artifact as a status describes it. Nothing serves its address. */
export function artifactOf({ kind, metadata }: FluxObject, revision: string) {
  const path = `${kind.toLowerCase()}/${metadata.namespace}/${metadata.name}`;
  return {
    revision,
    path,
    url: `http://source-controller.invalid/${path}`,
    digest: digestOf(revision),
    lastUpdateTime: now(),
  };
}

const git = async (...args: string[]) =>
  String(
    await run('git', args, {
      env: { ...GIT_ENV, GIT_ALLOW_PROTOCOL: 'http', GIT_TERMINAL_PROMPT: '0' },
    }),
  ).trim();

/** The source controller's part: the last good checkout of each GitRepository. */
export class Sources {
  readonly #checkouts = new Map<string, Checkout>();
  #fetches = 0;

  constructor(private readonly dir: string) {}

  checkoutOf(reference: Reference, referrer: FluxObject): Checkout | undefined {
    const { kind, name, namespace = referrer.metadata.namespace } = reference;
    if (kind !== GIT_REPOSITORY.kind) return undefined;
    return this.#checkouts.get(`${namespace}/${name}`);
  }

  async fetch(repository: GitRepository): Promise<Outcome> {
    const { metadata, spec, status } = repository;
    const ref = spec.ref?.tag ?? spec.ref?.branch ?? 'master';
    const path = join(this.dir, `checkout-${++this.#fetches}`);
    try {
      await git('clone', '-q', '--depth=1', '-b', ref, '--', spec.url, path);
    } catch (error) {
      const cause = messageOf(error).trim().split('\n').at(-1);
      const [ready] = failed(
        'GitOperationFailed',
        `failed to checkout and determine revision: ${cause}`,
      );
      return {
        conditions: [ready, { ...ready, type: 'FetchFailed', status: 'True' }],
      };
    }
    const revision = `${ref}@sha1:${await git('-C', path, 'rev-parse', 'HEAD')}`;
    const key = `${metadata.namespace}/${metadata.name}`;
    const before = this.#checkouts.get(key);
    this.#checkouts.set(key, { revision, path });
    if (before) await rm(before.path, { recursive: true });
    const isNew = status?.artifact?.revision !== revision;
    return {
      artifact: isNew ? artifactOf(repository, revision) : undefined,
      conditions: succeeded(
        'Succeeded',
        `stored artifact for revision '${revision}'`,
        'ArtifactInStorage',
      ),
    };
  }
}

/** What a tool printed as its error, without the command line and this machine's folders. */
export const complaintOf = (error: unknown, { path }: Checkout) =>
  messageOf(error)
    .replace(/^Command failed: .*\n(Error: )?/, '')
    .replaceAll(path, '.')
    .trim();
