import { ConflictError } from '@backstage/errors';
import { getOrCreate } from '@capstan-gitops/core';
import type { TreeEntry } from 'isomorphic-git';
import fs from 'node:fs';
import { inert } from './plainText';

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
  /** Null removes the file, and any folder that is then empty. */
  content: string | Uint8Array | null;
}

export interface NewCommit {
  files: FileChange[];
  /** Plain text: nothing in it mentions anyone or closes an issue. */
  message: string;
  author: Author;
  /** In milliseconds. With it, the commit's id is known before it is pushed. Default: now. */
  at?: number;
}

/** Anything but a folder. What a link holds is its target, and a submodule cannot be read. */
export interface GitEntry extends GitFile {
  type: 'file' | 'executable' | 'link' | 'submodule';
}

/** A few trees that name each other many times would otherwise list without end. */
const MAX_ENTRIES = 500_000;
const SYMLINK = '120000';
const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';
const COMMITTER = { name: 'Capstan', email: 'capstan@noreply.invalid' };

/** Loads isomorphic-git at its first use, so that a backend without Git forms does not hold it. */
export const git = (): typeof import('isomorphic-git') =>
  require('isomorphic-git');

const isRegular = ({ type, mode }: TreeEntry) =>
  type === 'blob' && mode !== SYMLINK;

function typeOf({ type, mode }: TreeEntry): GitEntry['type'] {
  if (type === 'commit') return 'submodule';
  if (mode === SYMLINK) return 'link';
  return mode === '100755' ? 'executable' : 'file';
}

/** Git itself checks out no other name, but a tree can be made to hold one. */
const isSafeName = (name: string) => !/^(\.{0,2}|\.git)$|[/\0]/i.test(name);

/** Angle brackets and line ends would end the commit's header early. */
export const inHeader = (text?: string) =>
  text
    ?.replace(/[<>\p{Cc}]/gu, '')
    .trim()
    .slice(0, 200) || undefined;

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
  readonly #listings = new Map<string, Promise<GitEntry[]>>();

  constructor(
    readonly gitdir: string,
    readonly branch: string,
    /** Absent in a repository without commits. */
    readonly head: string | undefined,
  ) {
    this.#repository = { fs, gitdir, cache: {} };
  }

  /** The regular files under a folder, at any depth. */
  async filesUnder(folder: string): Promise<GitFile[]> {
    const entries = await this.entriesUnder(folder);
    return entries.filter(it => it.type === 'file' || it.type === 'executable');
  }

  /** Links and submodules too. The root is `''`. No path holds `..` or `.git`. */
  entriesUnder(folder: string): Promise<GitEntry[]> {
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

  /** Whether the files are as the change leaves them. */
  async has({ files }: Pick<NewCommit, 'files'>): Promise<boolean> {
    for (const { path, content } of files) {
      const blob =
        content === null
          ? undefined
          : await git().hashBlob({ object: Buffer.from(content) });
      if ((await this.fileAt(path))?.oid !== blob?.oid) return false;
    }
    return true;
  }

  /** Gives the id of this commit's tree with these files in it. */
  async treeWith(files: FileChange[]): Promise<string> {
    let tree = this.head;
    for (const { path, content } of files) {
      const segments = path.split('/');
      if (
        !segments.every(isSafeName) ||
        files.some(other => other.path.startsWith(`${path}/`))
      )
        throw new ConflictError(`${path} cannot be a file's path.`);
      await this.fileAt(path);
      const blob =
        content === null
          ? undefined
          : await git().writeBlob({
              ...this.#repository,
              blob: Buffer.from(content),
            });
      tree = await this.#treeWith(tree, segments, blob);
    }
    if (!tree || files.length === 0) throw new Error('A commit needs a file');
    return tree;
  }

  /** Makes a commit on top of this one, and gives its id. */
  async commit({ files, message, author, at }: NewCommit): Promise<string> {
    const time = {
      timestamp: Math.floor((at ?? Date.now()) / 1000),
      timezoneOffset: 0,
    };
    return git().writeCommit({
      ...this.#repository,
      commit: {
        tree: await this.treeWith(files),
        parent: this.head ? [this.head] : [],
        message: `${inert(message)}\n`,
        author: {
          name: inHeader(author.name) ?? COMMITTER.name,
          email: inHeader(author.email) ?? COMMITTER.email,
          ...time,
        },
        committer: { ...COMMITTER, ...time },
      },
    });
  }

  async #entries(oid: string | undefined): Promise<TreeEntry[]> {
    return oid ? (await git().readTree({ ...this.#repository, oid })).tree : [];
  }

  async #list(folder: string): Promise<GitEntry[]> {
    let root = this.head;
    for (const segment of folder.split('/').filter(Boolean)) {
      const entries = await this.#entries(root);
      root = entries.find(it => it.path === segment && it.type === 'tree')?.oid;
    }
    const files: GitEntry[] = [];
    const folders = [{ prefix: folder && `${folder}/`, oid: root }];
    for (const { prefix, oid } of folders) {
      for (const entry of await this.#entries(oid)) {
        if (!isSafeName(entry.path)) continue;
        const path = prefix + entry.path;
        if (entry.type === 'tree')
          folders.push({ prefix: `${path}/`, oid: entry.oid });
        else files.push({ path, oid: entry.oid, type: typeOf(entry) });
      }
      if (files.length + folders.length > MAX_ENTRIES)
        throw new ConflictError(
          `${folder || 'The repository'} holds more than ${MAX_ENTRIES} files and folders.`,
        );
    }
    return files;
  }

  async #treeWith(
    oid: string | undefined,
    [path, ...rest]: string[],
    blob: string | undefined,
  ): Promise<string> {
    const entries = await this.#entries(oid);
    const old = entries.find(it => it.path === path);
    const tree = entries.filter(it => it !== old);
    if (rest.length > 0) {
      const inner = await this.#treeWith(old?.oid, rest, blob);
      if (inner !== EMPTY_TREE)
        tree.push({ path, type: 'tree', mode: '040000', oid: inner });
    } else if (blob) {
      tree.push({ path, type: 'blob', mode: old?.mode ?? '100644', oid: blob });
    }
    return git().writeTree({ ...this.#repository, tree });
  }
}
