import { randomBytes } from 'node:crypto';
import {
  request as forward,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import type { GitServer } from '../git/startGitServer';
import { LOOPBACK, serve } from '../support/ports';
import { messageOf } from '../support/waitFor';

interface ProposedChange {
  url: string;
  title: string;
  branch: string;
  base: string;
  commitMessage: string;
  files: Record<string, string>;
  /** Set it to take the pull request out of the list of open ones. */
  isClosed?: boolean;
}

export interface CodeHostStandIn {
  /** Needs the token as its password. */
  cloneUrl: string;
  token: string;
  /** For Backstage's `integrations.github` or `integrations.gitlab`. */
  integration: Record<string, string>;
  pullRequests: ProposedChange[];
  stop(): Promise<void>;
}

const REPOSITORY = '/acme/shop';

const bodySchema = z
  .object({
    content: z.string(),
    tree: z.union([
      z.string(),
      z.array(z.object({ path: z.string(), sha: z.string() })),
    ]),
    actions: z.array(z.object({ file_path: z.string(), content: z.string() })),
    message: z.string(),
    commit_message: z.string(),
    title: z.string(),
    head: z.string(),
    base: z.string(),
    source_branch: z.string(),
    target_branch: z.string(),
  })
  .partial();

type Routes = Partial<
  Record<string, (body: z.infer<typeof bodySchema>) => unknown>
>;

const decode = (base64 = '') => Buffer.from(base64, 'base64').toString();

/**
 * A stand-in for GitHub or GitLab in front of a real Git server. It answers only the
 * calls with which Backstage's actions open a pull request and Capstan lists the open ones,
 * and records one at a time.
 */
export async function startCodeHostStandIn(
  flavour: 'github' | 'gitlab',
  git: GitServer,
): Promise<CodeHostStandIn> {
  const server = await serve((request, response) =>
    handle(request, response).catch(error =>
      response.writeHead(400).end(messageOf(error)),
    ),
  );
  const origin = server.url;
  const { host } = new URL(origin);
  const token = randomBytes(16).toString('hex');
  const pullRequests: ProposedChange[] = [];
  const blobs: string[] = [];
  const commit = { commitMessage: '', files: {} };

  function open(title = '', branch = '', base = '') {
    const url = `${origin}${REPOSITORY}/pulls/${pullRequests.length + 1}`;
    pullRequests.push({
      url,
      title,
      branch: branch.replace('acme:', ''),
      base,
      ...commit,
    });
    return url;
  }

  const stillOpen = () => pullRequests.filter(it => !it.isClosed);

  const github: Routes = {
    'GET ': () => ({ default_branch: 'main', permissions: { push: true } }),
    'GET /commits': () => [
      { sha: 'base', commit: { tree: { sha: 'base-tree' } } },
    ],
    'POST /git/blobs': ({ content }) => ({
      sha: `${blobs.push(decode(content)) - 1}`,
    }),
    'POST /git/trees': ({ tree }) => {
      const entries = Array.isArray(tree) ? tree : [];
      commit.files = Object.fromEntries(
        entries.map(it => [it.path, blobs[+it.sha]]),
      );
      return { sha: 'tree' };
    },
    'POST /git/commits': ({ message = '' }) => {
      commit.commitMessage = message;
      return { sha: 'commit' };
    },
    'POST /graphql': () => ({ data: { repository: { ref: null } } }),
    'POST /git/refs': () => ({}),
    'GET /pulls': () =>
      stillOpen().map(it => ({ html_url: it.url, head: { ref: it.branch } })),
    'POST /pulls': ({ title, head, base }) => ({
      html_url: open(title, head, base),
      number: 1,
      base: { ref: base },
    }),
  };
  const gitlab: Routes = {
    'GET /repository/tree': () => [],
    'POST /repository/branches': () => ({}),
    'POST /repository/commits': body => {
      const files = body.actions?.map(it => [it.file_path, decode(it.content)]);
      commit.files = Object.fromEntries(files ?? []);
      commit.commitMessage = body.commit_message ?? '';
      return { id: 'commit' };
    },
    'GET /merge_requests': () =>
      stillOpen().map(it => ({ web_url: it.url, source_branch: it.branch })),
    'POST /merge_requests': body => ({
      iid: 1,
      web_url: open(body.title, body.source_branch, body.target_branch),
    }),
  };

  function serveGit(request: IncomingMessage, response: ServerResponse) {
    const path = request.url?.replace('/acme', '');
    const headers = { ...request.headers, host: git.host };
    const upstream = forward(
      { host: LOOPBACK, port: git.port, method: request.method, path, headers },
      answer =>
        answer.pipe(
          response.writeHead(answer.statusCode ?? 502, answer.headers),
        ),
    );
    request.pipe(upstream.on('error', () => response.destroy()));
  }

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const { authorization = '', 'private-token': privateToken } =
      request.headers;
    const [scheme, value] = authorization.split(' ');
    const sent =
      privateToken ??
      (scheme === 'Basic' ? decode(value).split(':')[1] : value);
    const { pathname } = new URL(request.url ?? '/', origin);
    if (sent !== token) return response.writeHead(401).end();
    if (pathname.startsWith(`${REPOSITORY}.git/`))
      return serveGit(request, response);

    const rest = pathname.replace(
      /^(\/api\/v4\/projects\/acme%2Fshop|\/api(\/repos\/acme\/shop)?)/,
      '',
    );
    const route = { github, gitlab }[flavour][`${request.method} ${rest}`];
    const body = bodySchema.parse(JSON.parse((await text(request)) || '{}'));
    response.writeHead(route ? 200 : 404, {
      'content-type': 'application/json',
    });
    return response.end(
      JSON.stringify(route?.(body) ?? { message: 'Not Found' }),
    );
  }

  return {
    cloneUrl: `${origin}${REPOSITORY}.git`,
    token,
    integration:
      flavour === 'github'
        ? { host, token, apiBaseUrl: `${origin}/api` }
        : { host, token, apiBaseUrl: `${origin}/api/v4`, baseUrl: origin },
    pullRequests,
    stop: server.stop,
  };
}
