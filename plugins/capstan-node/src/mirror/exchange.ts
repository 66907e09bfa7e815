import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import type { ClusterConnection } from '../clusters/types';
import type { ApiCall, ApiResponse } from './api';
import { connectionFailure, ReadFailure } from './failures';
import { gunzipped } from './gunzipped';
import type { Transport } from './Transport';

// Every answer carries the uid of a FlowSchema, which the API server creates
// with a new etcd. So a rebuilt cluster is noticed without any extra right.
const FLOW_SCHEMA_HEADER = 'x-kubernetes-pf-flowschema-uid';

/** The server closed a kept-alive socket just as it was used again. */
export class ClosedWhileIdle extends ReadFailure {}

function headersOf(
  call: ApiCall,
  connection: ClusterConnection,
): OutgoingHttpHeaders {
  const token = connection.token?.trim();
  return {
    ...connection.headers,
    ...(token && { authorization: `Bearer ${token}` }),
    ...(call.body && {
      'content-type': call.body.type,
      // Node.js gives a DELETE no length, and the server would ignore its preconditions.
      'content-length': Buffer.byteLength(call.body.text),
    }),
    'user-agent': 'capstan',
    accept: call.accept ?? 'application/json',
    // Compression would hold a watch's events back.
    'accept-encoding': call.silenceMs ? 'identity' : 'gzip',
  };
}

/** One HTTP request, which fails when it is aborted or makes no progress. */
export async function exchange(
  transport: Transport,
  connection: ClusterConnection,
  call: ApiCall,
  stallMs: number,
): Promise<ApiResponse> {
  const { signal, method = 'GET', path, silenceMs } = call;
  signal.throwIfAborted();
  const { peer, url } = transport;
  const request = transport.request(method, path, headersOf(call, connection));

  let cause: unknown;
  let timer: NodeJS.Timeout | undefined;
  let rejectHead: (error: unknown) => void;
  const onAbort = () => fail(signal.reason);

  function finish() {
    clearTimeout(timer);
    signal.removeEventListener('abort', onAbort);
  }
  function fail(error: unknown) {
    cause ??= error;
    finish();
    request.destroy();
    rejectHead(cause);
  }
  function expectProgress(type: 'stalled' | 'silent', ms: number) {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // If this connection is dead, the idle connections probably are too.
      transport.closeIdleSockets();
      fail(new ReadFailure(type, `${peer} has stopped answering`));
    }, ms);
  }

  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    rejectHead = reject;
    signal.addEventListener('abort', onAbort);
    expectProgress('stalled', stallMs);
    request.on('response', resolve);
    request.on('error', error => {
      const failure = connectionFailure(error, peer);
      fail(
        request.reusedSocket
          ? new ClosedWhileIdle(failure.type, failure.message)
          : failure,
      );
    });
    request.end(call.body?.text);
  });

  const status = response.statusCode ?? 0;
  if (silenceMs && status === 200) expectProgress('silent', silenceMs);
  else timer?.refresh();

  async function* body(): AsyncGenerator<Buffer> {
    let complete = false;
    try {
      const isGzip = response.headers['content-encoding'] === 'gzip';
      for await (const chunk of isGzip ? gunzipped(response) : response) {
        if (cause) break;
        timer?.refresh();
        yield chunk;
      }
      complete = !cause;
    } catch (error) {
      cause ??= connectionFailure(error, peer);
    } finally {
      finish();
      if (!complete) request.destroy();
    }
    if (!complete) throw cause;
  }

  const token = connection.token?.trim();
  return {
    status,
    retryAfter: response.headers['retry-after'],
    origin: `${url.href} ${response.headers[FLOW_SCHEMA_HEADER] ?? ''}`,
    body: body(),
    redact: text => (token ? text.replaceAll(token, '…') : text),
  };
}
