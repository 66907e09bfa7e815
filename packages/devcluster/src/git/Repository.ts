import { run } from '../support/processes';

/** New contents by path; null deletes the file. */
export type FileChanges = Record<string, string | Buffer | null>;

export const GIT_ENV = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
};

const data = (content: string | Buffer) => [
  `data ${Buffer.byteLength(content)}\n`,
  content,
  '\n',
];

/** A bare Git repository with the branch `main`. */
export class Repository {
  #lastCommit: Promise<unknown> = Promise.resolve();

  private constructor(
    readonly path: string,
    private readonly remote?: string,
  ) {}

  /**
   * Creates the repository, or opens the one that is there.
   *
   * @param remote - Each commit is made on top of this repository's `main`, and pushed to it.
   */
  static async open(path: string, remote?: string): Promise<Repository> {
    const args = ['init', '--quiet', '--bare', '--initial-branch=main', path];
    await run('git', args, { env: GIT_ENV });
    return new Repository(path, remote);
  }

  /** The id of the object that a revision names, if there is one. */
  async resolve(revision: string): Promise<string | undefined> {
    return this.#git([
      'rev-parse',
      '--verify',
      '--end-of-options',
      revision,
    ]).then(
      output => output.toString().trim(),
      () => undefined,
    );
  }

  async readFile(revision: string, path: string) {
    const id = await this.resolve(`${revision}:${path}`);
    if (!id) return undefined;
    return this.#git(['cat-file', 'blob', id]).then(
      content => ({ id, content }),
      () => undefined,
    );
  }

  /** A commit's message and diff. */
  async show(revision: string): Promise<string | undefined> {
    const id = await this.resolve(`${revision}^{commit}`);
    return (
      id && (await this.#git(['show', '--stat', '--patch', id])).toString()
    );
  }

  /** Commits to `main`, after any commit still under way, and gives the commit's id. */
  commit(files: FileChanges, message: string): Promise<string> {
    const commit = this.#lastCommit.then(async () => {
      const { remote } = this;
      if (remote)
        await this.#git([
          'fetch',
          '--prune',
          remote,
          '+refs/heads/*:refs/heads/*',
        ]);
      const id = await this.#import(files, message);
      if (remote) await this.#git(['push', remote, 'main']);
      return id;
    });
    this.#lastCommit = commit.catch(() => {});
    return commit;
  }

  async #import(files: FileChanges, message: string): Promise<string> {
    const parent = await this.resolve('refs/heads/main');
    const now = Math.floor(Date.now() / 1000);
    const stream = [
      'commit refs/heads/main\nmark :1\n',
      `committer Capstan demo <demo@example.com> ${now} +0000\n`,
      ...data(`${message}\n`),
      parent ? `from ${parent}\n` : '',
      ...Object.entries(files).flatMap(([path, content]) =>
        content === null
          ? [`D ${JSON.stringify(path)}\n`]
          : [`M 100644 inline ${JSON.stringify(path)}\n`, ...data(content)],
      ),
      '\nget-mark :1\n',
    ];
    const input = Buffer.concat(stream.map(part => Buffer.from(part)));
    return (await this.#git(['fast-import', '--quiet'], input))
      .toString()
      .trim();
  }

  #git(args: string[], input?: Buffer) {
    return run('git', [`--git-dir=${this.path}`, ...args], {
      env: GIT_ENV,
      input,
    });
  }
}
