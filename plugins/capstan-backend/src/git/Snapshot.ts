import { ConflictError } from '@backstage/errors';
import { getOrCreate } from '@capstan-gitops/core';
import type { TreeEntry } from 'isomorphic-git';
import fs from 'node:fs';

export interface GitFile {
  path: string;
  oid: string;
}

export interface Author {
  name: string;
  email: string;
}

export interface FileChange {
  path: string;
  content: string;
  message: string;
  author: Author;
}

const SYMLINK = '120000';
const COMMITTER = { name: 'Capstan', email: 'capstan@noreply.invalid' };

/** Loads isomorphic-git at its first use, so that a backend without Git forms does not hold it. */
export const git = (): typeof import('isomorphic-git') =>
  require('isomorphic-git');

const isRegular = ({ type, mode }: TreeEntry) =>
  type === 'blob' && mode !== SYMLINK;

function pathConflict(path: string, entry: TreeEntry): ConflictError {
  const kinds = { tree: 'a folder', commit: 'a submodule', blob: 'a file' };
  const kind = entry.mode === SYMLINK ? 'a symbolic link' : kinds[entry.type];
  return new ConflictError(
    `${path} cannot be written, because ${entry.path} is ${kind}.`,
  );
}

/**
 * One commit of a repository. It works on Git's objects and checks nothing
 * out, so no path and no link in the repository ever reaches a file system.
 */
export class Snapshot {
  readonly #repository: { fs: typeof fs; gitdir: string; cache: object };
  readonly #listings = new Map<string, Promise<GitFile[]>>();

  constructor(
    gitdir: string,
    readonly branch: string,
    /** Absent in a repository without commits. */
    readonly head: string | undefined,
  ) {
    this.#repository = { fs, gitdir, cache: {} };
  }

  /** The regular files under a folder, at any depth. */
  filesUnder(folder: string): Promise<GitFile[]> {
    return getOrCreate(this.#listings, folder, () => this.#list(folder));
  }

  /** Throws if anything but folders leads to the path, or anything but a file is there. */
  async fileAt(path: string): Promise<GitFile | undefined> {
    const segments = path.split('/');
    let oid = this.head;
    for (const [index, segment] of segments.entries()) {
      const entry = (await this.#entries(oid)).find(it => it.path === segment);
      if (!entry) return undefined;
      const isLast = index === segments.length - 1;
      if (isLast ? !isRegular(entry) : entry.type !== 'tree')
        throw pathConflict(path, entry);
      oid = entry.oid;
    }
    return oid ? { path, oid } : undefined;
  }

  async read({ oid }: GitFile): Promise<Uint8Array> {
    return (await git().readBlob({ ...this.#repository, oid })).blob;
  }

  /** Whether the file is as the change leaves it. */
  async has({ path, content }: FileChange): Promise<boolean> {
    const { oid } = await git().hashBlob({ object: content });
    return (await this.fileAt(path))?.oid === oid;
  }

  /** Makes a commit on top of this one, and gives its id. */
  async commit(change: FileChange): Promise<string> {
    const { path, content, message, author } = change;
    await this.fileAt(path);
    const blob = await git().writeBlob({
      ...this.#repository,
      blob: Buffer.from(content),
    });
    const time = {
      timestamp: Math.floor(Date.now() / 1000),
      timezoneOffset: 0,
    };
    return git().writeCommit({
      ...this.#repository,
      commit: {
        tree: await this.#treeWith(this.head, path.split('/'), blob),
        parent: this.head ? [this.head] : [],
        message: `${message}\n`,
        author: { ...author, ...time },
        committer: { ...COMMITTER, ...time },
      },
    });
  }

  async #entries(oid: string | undefined): Promise<TreeEntry[]> {
    return oid ? (await git().readTree({ ...this.#repository, oid })).tree : [];
  }

  async #list(folder: string): Promise<GitFile[]> {
    let root = this.head;
    for (const segment of folder.split('/').filter(Boolean)) {
      const entries = await this.#entries(root);
      root = entries.find(it => it.path === segment && it.type === 'tree')?.oid;
    }
    const files: GitFile[] = [];
    const folders = [{ prefix: folder && `${folder}/`, oid: root }];
    for (const { prefix, oid } of folders) {
      for (const entry of await this.#entries(oid)) {
        const path = prefix + entry.path;
        if (entry.type === 'tree')
          folders.push({ prefix: `${path}/`, oid: entry.oid });
        else if (isRegular(entry)) files.push({ path, oid: entry.oid });
      }
    }
    return files;
  }

  async #treeWith(
    oid: string | undefined,
    [path, ...rest]: string[],
    blob: string,
  ): Promise<string> {
    const entries = await this.#entries(oid);
    const old = entries.find(it => it.path === path);
    const entry: TreeEntry =
      rest.length === 0
        ? { path, type: 'blob', mode: old?.mode ?? '100644', oid: blob }
        : {
            path,
            type: 'tree',
            mode: '040000',
            oid: await this.#treeWith(old?.oid, rest, blob),
          };
    return git().writeTree({
      ...this.#repository,
      tree: [...entries.filter(it => it !== old), entry],
    });
  }
}
