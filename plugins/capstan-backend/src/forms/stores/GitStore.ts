import { ConflictError, InputError, toError } from '@backstage/errors';
import type { GitSettings } from '@capstan-gitops/backstage-plugin-capstan-node';
import { decodeText, isFields } from '@capstan-gitops/core';
import { targetOf, type Target } from '@capstan-gitops/core/forms';
import { toYaml } from '@capstan-gitops/core/manifests';
import { isDeepStrictEqual } from 'node:util';
import type { GitRemote } from '../git/GitRemote';
import { ManifestFile } from '../git/ManifestFile';
import type { FileChange, GitFile, Snapshot } from '../git/Snapshot';
import {
  describeResource,
  existsAlready,
  movedOn,
  stored,
  versionOf,
  type Identity,
  type ResourceStore,
  type Stored,
  type Write,
  type Written,
} from './ResourceStore';

const MAX_FILE_BYTES = 256 * 1024;

interface InFile extends Stored {
  file: GitFile;
  /** Of its document. */
  index: number;
}

interface Reading {
  resources: InFile[];
  fault?: { path: string; message: string };
}

const isSame = (a: Identity, b: Identity) =>
  a.name === b.name && a.namespace === b.namespace;

/** A target's resources in a folder of a repository, whichever files hold them. */
export class GitStore implements ResourceStore {
  /** By path and blob, so that only changed files are read again. */
  #files = new Map<string, Reading>();

  constructor(
    private readonly target: Target,
    private readonly settings: GitSettings,
    private readonly remote: GitRemote,
  ) {}

  find(identity: Identity, maxAgeMs: number): Promise<Stored | undefined> {
    return this.remote.read(maxAgeMs, snapshot =>
      this.#find(snapshot, identity),
    );
  }

  list(maxAgeMs: number): Promise<Stored[]> {
    return this.remote.read(maxAgeMs, snapshot => this.#list(snapshot));
  }

  faults(): { path: string; message: string }[] {
    return [...this.#files.values()].flatMap(it => it.fault ?? []);
  }

  async write(write: Write): Promise<Written> {
    let path: string | undefined;
    const commit = await this.remote.push(async snapshot => {
      const change = await this.#plan(snapshot, write);
      path = change.path;
      return change;
    });
    return { commit, path, version: versionOf(write.resource) };
  }

  /** What `write` would commit, and to which branch. */
  propose(
    write: Write,
    maxAgeMs: number,
  ): Promise<FileChange & { branch: string }> {
    return this.remote.read(maxAgeMs, async snapshot => ({
      ...(await this.#plan(snapshot, write)),
      branch: snapshot.branch,
    }));
  }

  #pathOf({ namespace, name }: Identity): string {
    const parts: Record<string, string> = {
      target: this.target.name,
      namespace,
      name,
    };
    const file = this.settings.file.replace(
      /\{(\w+)\}/g,
      (_, key: string) => parts[key],
    );
    return `${this.settings.folder}/${file}`
      .split('/')
      .filter(Boolean)
      .join('/');
  }

  async #plan(snapshot: Snapshot, write: Write): Promise<FileChange> {
    const { target } = this;
    const { base, resource, submitter } = write;
    const found = await this.#find(snapshot, write);
    if (found && !base) throw existsAlready(target, found);
    // A version leaves out keys such as finalizers, which the write would put back.
    if (!isDeepStrictEqual(found?.resource, base?.resource))
      throw movedOn(target, write);
    write.checkAmong?.((await this.#list(snapshot)).map(it => it.resource));

    const subject = `${found ? 'Update' : 'Add'} ${describeResource(target, write)}`;
    const commit = {
      message: `${subject}\n\nForm: ${target.name}\nSubmitted-by: ${submitter.ref}`,
      author: { name: submitter.name, email: submitter.email },
    };
    if (!found) {
      const path = this.#pathOf(write);
      if (
        path.split('/').some(it => /^(\.+|\.git)$/i.test(it) || it.length > 255)
      )
        throw new InputError(
          `${path} cannot be a file's path. Choose another name.`,
        );
      if (await snapshot.fileAt(path))
        throw new ConflictError(
          `${path} exists already, and holds something else. Choose another name.`,
        );
      return { ...commit, path, content: toYaml(resource) };
    }
    const { path } = found.file;
    const file = new ManifestFile(await snapshot.read(found.file));
    try {
      return { ...commit, path, content: file.with(found.index, resource) };
    } catch (error) {
      throw new ConflictError(
        `${path} must be edited by hand: ${toError(error).message}.`,
      );
    }
  }

  async #find(
    snapshot: Snapshot,
    identity: Identity,
  ): Promise<InFile | undefined> {
    return (await this.#list(snapshot)).find(it => isSame(it, identity));
  }

  async #list(snapshot: Snapshot): Promise<InFile[]> {
    const files = new Map<string, Reading>();
    for (const file of await snapshot.filesUnder(this.settings.folder)) {
      if (!/\.ya?ml$/i.test(file.path)) continue;
      const key = `${file.oid} ${file.path}`;
      files.set(
        key,
        this.#files.get(key) ??
          this.#resourcesIn(file, await snapshot.read(file)),
      );
    }
    this.#files = files;

    // Of several copies, the one in the file that a form would write.
    const resources = new Map<string, InFile>();
    for (const found of [...files.values()].flatMap(it => it.resources)) {
      const key = `${found.namespace}/${found.name}`;
      if (!resources.has(key) || found.path === this.#pathOf(found))
        resources.set(key, found);
    }
    return [...resources.values()];
  }

  #resourcesIn(file: GitFile, bytes: Uint8Array): Reading {
    try {
      if (!decodeText(bytes).includes(this.target.kind))
        return { resources: [] };
      if (bytes.length > MAX_FILE_BYTES)
        throw new Error(`it is larger than ${MAX_FILE_BYTES / 1024} KiB`);
      const resources = new ManifestFile(bytes).values.flatMap(
        (value, index) =>
          isFields(value) && targetOf([this.target], value)
            ? [{ ...stored(value, file.path), file, index }]
            : [],
      );
      return { resources };
    } catch (error) {
      return {
        resources: [],
        fault: { path: file.path, message: toError(error).message },
      };
    }
  }
}
