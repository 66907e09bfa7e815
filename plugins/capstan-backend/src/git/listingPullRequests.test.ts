import { ConfigReader } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { openPullRequests } from './openPullRequests';

const OWN = 1;
const FORK = 2;

/** A pull request in each host's shape, from a branch of the given repository. */
const SHAPES = {
  github: (branch, from) => ({
    html_url: `/${branch}`,
    head: { ref: branch, repo: from && { id: from } },
    base: { repo: { id: OWN } },
  }),
  gitlab: (branch, from) => ({
    web_url: `/${branch}`,
    source_branch: branch,
    source_project_id: from,
    target_project_id: OWN,
  }),
};

/** Lists through a stand-in host that answers with these pages. */
async function list(flavour, pages) {
  const server = createServer((request, response) => {
    const page = Number(
      new URL(request.url, 'http://host').searchParams.get('page'),
    );
    if (page < pages.length) response.setHeader('link', '<>; rel="next"');
    response.end(JSON.stringify(pages[page - 1]));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const host = `127.0.0.1:${server.address().port}`;
  const integrations = { [flavour]: [{ host, apiBaseUrl: `http://${host}` }] };
  return openPullRequests(
    flavour,
    `http://${host}/acme/gitops.git`,
    ScmIntegrations.fromConfig(new ConfigReader({ integrations })),
  )().finally(() => server.close());
}

describe.each(Object.entries(SHAPES))('on %s', (flavour, pullRequest) => {
  it('reads every page, and lets no fork hold a name', async () => {
    expect(
      await list(flavour, [
        [pullRequest('one', OWN), pullRequest('forked', FORK)],
        [pullRequest('fork-deleted', null), pullRequest('two', OWN)],
      ]),
    ).toEqual([
      { url: '/one', branch: 'one' },
      { url: '/two', branch: 'two' },
    ]);
  });

  it('does not take an answer that is no list for an empty one', async () => {
    await expect(list(flavour, [{ message: 'Sign in' }])).rejects.toThrow(
      /cannot be read: its host gave no list/,
    );
  });
});
