import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { workDir } from '../support/paths';
import { run } from '../support/processes';
import { GIT_ENV } from './Repository';
import { startGitServer } from './startGitServer';

describe('the Git server', () => {
  let git;
  beforeAll(async () => {
    git = await startGitServer({ files: { 'docs/a b.yaml': 'one' } });
  });
  afterAll(() => git?.stop());

  it('serves raw files with ETags that follow commits', async () => {
    const url = git.fileUrl('docs/a b.yaml');
    const first = await fetch(url);
    expect(await first.text()).toBe('one');
    const headers = { 'if-none-match': first.headers.get('etag') };
    expect((await fetch(url, { headers })).status).toBe(304);

    const id = await git.commit({ 'docs/a b.yaml': 'two' });
    expect(await (await fetch(url, { headers })).text()).toBe('two');
    expect(await (await fetch(git.commitUrl(id))).text()).toContain('+two');

    await git.commit({ 'docs/a b.yaml': null });
    expect((await fetch(url)).status).toBe(404);
    git.failWith(503);
    expect((await fetch(url)).status).toBe(503);
    git.failWith();
    expect(git.requestCount('docs/a b.yaml')).toBe(5);
  });

  it('can be cloned and pushed to', async () => {
    const clone = workDir('clone');
    const author = [
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.com',
    ];
    const inClone = (...args) =>
      run('git', ['-C', clone.path, ...author, ...args], { env: GIT_ENV });
    await inClone('clone', git.cloneUrl, '.');
    writeFileSync(join(clone.path, 'pushed.txt'), 'hello');
    await inClone('add', '.');
    await inClone('commit', '-m', 'Add a file');
    await inClone('push');
    await clone.dispose();

    expect(await (await fetch(git.fileUrl('pushed.txt'))).text()).toBe('hello');
  });
});
