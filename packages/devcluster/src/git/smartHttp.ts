import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { run } from '../support/processes';
import { GIT_ENV } from './Repository';

/** Answers a clone, fetch or push by running Git's own CGI program. */
export async function serveSmartHttp(
  projectRoot: string,
  url: URL,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const output = await run(
    'git',
    ['-c', 'http.receivepack=true', 'http-backend'],
    {
      input: await buffer(request),
      env: {
        ...GIT_ENV,
        GIT_PROJECT_ROOT: projectRoot,
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: request.headers['git-protocol']?.toString(),
        PATH_INFO: url.pathname,
        QUERY_STRING: url.search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      },
    },
  );
  const headEnd = output.indexOf('\r\n\r\n');
  for (const line of output.subarray(0, headEnd).toString().split('\r\n')) {
    const [name, value] = line.split(/: (.*)/);
    if (name === 'Status') response.statusCode = parseInt(value, 10);
    else response.setHeader(name, value);
  }
  response.end(output.subarray(headEnd + 4));
}
