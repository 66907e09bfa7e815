import { ReadFailure } from '../failures';

const answer = (status, body) => ({
  status,
  origin: 'model',
  redact: text => text,
  body:
    body[Symbol.asyncIterator]?.() ??
    (async function* whole() {
      yield Buffer.from(JSON.stringify(body));
    })(),
});

/** A stand-in for an API server with one collection, for tests on a fake clock. */
export class ModelServer {
  objects = new Map();
  /** What the next requests meet, in order. */
  faults = [];
  private log = [];
  private version = 1;
  private oldest = 1;
  private snapshots = new Map();
  private watches = new Set();

  put(name, value, namespace) {
    const held = this.objects.get(name);
    const resourceVersion = String(++this.version);
    const uid = held?.metadata.uid ?? `uid-${resourceVersion}`;
    const object = {
      metadata: { name, namespace, uid, resourceVersion },
      data: { value },
    };
    this.objects.set(name, object);
    this.publish(held ? 'MODIFIED' : 'ADDED', object);
  }

  remove(name) {
    const held = this.objects.get(name);
    if (!held) return;
    this.objects.delete(name);
    const resourceVersion = String(++this.version);
    const metadata = { ...held.metadata, resourceVersion };
    this.publish('DELETED', { ...held, metadata });
  }

  bookmark() {
    const resourceVersion = String(++this.version);
    this.publish('BOOKMARK', { metadata: { resourceVersion } });
  }

  compact() {
    this.oldest = ++this.version;
    this.snapshots.clear();
  }

  /** `how` is `end`, `cut`, `garble`, `truncate` or `silence`. */
  breakWatches(how) {
    for (const send of this.watches) send(how);
    this.watches.clear();
  }

  async open({ path, signal }) {
    signal.throwIfAborted();
    if (path.endsWith('reviews')) return answer(404, {});
    const fault = this.faults.shift();
    if (fault === 'refuse') throw new ReadFailure('unreachable', 'refused');
    if (fault?.retryAfter) return { ...answer(429, {}), ...fault };
    if (typeof fault === 'number') return answer(fault, {});
    const query = new URLSearchParams(path.split('?')[1]);
    if (query.has('fieldSelector')) return answer(200, {});
    return query.has('watch') ? this.watch(query, signal) : this.list(query);
  }

  private publish(type, object) {
    this.log.push({ type, object });
    for (const send of this.watches) send({ type, object });
  }

  private list(query) {
    const token = query.get('continue');
    const [resourceVersion, from] = (token ?? `${this.version}:0`).split(':');
    if (!token) this.snapshots.set(resourceVersion, [...this.objects.values()]);
    const all = this.snapshots.get(resourceVersion);
    if (!all) return answer(410, {});
    const end = Number(from) + Number(query.get('limit'));
    const next = end < all.length ? `${resourceVersion}:${end}` : '';
    return answer(200, {
      metadata: { resourceVersion, continue: next },
      items: all.slice(Number(from), end),
    });
  }

  private watch(query, signal) {
    const from = Number(query.get('resourceVersion'));
    const queue =
      from < this.oldest
        ? [{ type: 'ERROR', object: { code: 410 } }]
        : this.log.filter(it => it.object.metadata.resourceVersion > from);
    let wake = () => {};
    const send = item => {
      queue.push(item);
      wake();
    };
    this.watches.add(send);
    signal.addEventListener('abort', () => send('cut'));
    setTimeout(() => send('end'), query.get('timeoutSeconds') * 1000);
    const more = () =>
      new Promise(resolve => {
        wake = resolve;
      });

    async function* stream() {
      for (;;) {
        if (queue.length === 0) await more();
        const item = queue.shift();
        if (item === 'cut') throw new ReadFailure('unreachable', 'cut');
        if (item === 'silence') throw new ReadFailure('silent', 'silent');
        if (item === 'garble') yield Buffer.from('<html>\n');
        if (item === 'truncate') yield Buffer.from('{"type":"DEL');
        if (typeof item === 'string') return;
        yield Buffer.from(`${JSON.stringify(item)}\n`);
      }
    }
    return answer(200, stream());
  }
}
