import {
  cachingRules,
  type ChosenBase,
  contextArea,
  interceptorsOf,
  type Registry,
  shellPage,
} from '@capstan-gitops/core/microfrontends';
import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Bundles } from './bundles';
import type { RequestHeaders } from './RequestHeaders';
import type { PrecacheLists } from './PrecacheLists';
import type { ModuleProxy } from './proxy/ModuleProxy';
import { file, oneLine, plain, type Reply, withExtraHeaders } from './Reply';
import { workerScript } from './workerScript';

const SCRIPT = 'text/javascript; charset=utf-8';
const JSON_TYPE = 'application/json';
const NOT_STORED = { 'cache-control': 'no-store' };
/** Bounded, because every display rule runs its pattern over the path. */
const MAX_PATH_LENGTH = 2_048;
const PWA_ROUTES = [
  'polyfea/app.webmanifest',
  'polyfea/register.mjs',
  'polyfea-caching.json',
  'sw.mjs',
];

/** A request, and the class that it came to. */
interface ClassRequest extends ChosenBase {
  request: IncomingMessage;
  registry: Registry;
  /** Empty, or starting with `?`. */
  query: string;
}

/** Escapes what a header cannot carry, as dropping the header would be worse. */
const headerText = (value: string) =>
  oneLine(value.toWellFormed()).replace(/[^\t -~]+/g, encodeURIComponent);

function shell(incoming: ClassRequest): Reply {
  const nonce = randomBytes(18).toString('base64');
  const policy = headerText(incoming.frontendClass.object.cspHeader);
  return {
    status: 200,
    body: shellPage(incoming.registry, incoming, nonce),
    headers: {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': policy.replaceAll('{NONCE_VALUE}', nonce),
    },
    defaults: NOT_STORED,
  };
}

function decoded(segment: string): string | undefined {
  try {
    return decodeURIComponent(segment);
  } catch {
    return undefined;
  }
}

/** Answers every route under a class's base. */
export class ClassRoutes {
  private readonly boot: Reply;

  constructor(
    private readonly bundles: Bundles,
    private readonly requestHeaders: RequestHeaders,
    private readonly proxy: ModuleProxy,
    private readonly lists: PrecacheLists,
  ) {
    this.boot = file(SCRIPT, bundles.boot);
  }

  async answer(incoming: ClassRequest): Promise<Reply> {
    if (incoming.route === 'polyfea/static-config')
      return plain(501, 'Not implemented');
    const { extraHeaders } = incoming.frontendClass.object;
    return withExtraHeaders(await this.#route(incoming), extraHeaders);
  }

  async #route(incoming: ClassRequest): Promise<Reply> {
    const { route, registry, query, request } = incoming;
    if (route.startsWith('polyfea/proxy/')) {
      const reply = await this.proxy.get(
        registry,
        incoming,
        route + query,
        request.headers,
      );
      return this.proxy.admit(request, reply);
    }
    const area = /^polyfea\/context-area\/([^/]+)$/.exec(route);
    if (area) return this.#contextArea(incoming, decoded(area[1]));
    if (route === 'polyfea/boot.mjs') return this.boot;
    if (PWA_ROUTES.includes(route)) return this.#pwa(incoming);
    return route.startsWith('polyfea/')
      ? plain(404, 'There is no such route.')
      : shell(incoming);
  }

  #contextArea(incoming: ClassRequest, area: string | undefined): Reply {
    const { registry, frontendClass, request } = incoming;
    const query = new URLSearchParams(incoming.query);
    const path = query.get('path');
    const take = query.get('take') || '0';
    if (!area) return plain(400, "The area's name is not validly encoded.");
    if (path === null) return plain(400, 'The parameter path is required.');
    if (path.length > MAX_PATH_LENGTH)
      return plain(
        400,
        `The parameter path is over ${MAX_PATH_LENGTH} characters.`,
      );
    if (!/^[+-]?\d+$/.test(take))
      return plain(400, 'The parameter take must be an integer.');

    const roles = this.requestHeaders.roles(
      request,
      frontendClass.object.rolesHeader,
    );
    const asked = { area, path, roles, take: Number(take) };
    return {
      status: 200,
      body: JSON.stringify(contextArea(registry, frontendClass, asked)),
      // The answer differs by role, so a class's headers must not make it cacheable.
      headers: { 'content-type': JSON_TYPE, ...NOT_STORED },
    };
  }

  async #pwa(incoming: ClassRequest): Promise<Reply> {
    const { registry, frontendClass, route, base } = incoming;
    const { pwa } = frontendClass.object;
    if (!pwa) return plain(404, 'This class is not a progressive web app.');
    if (route === 'polyfea/register.mjs')
      return file(SCRIPT, this.bundles.register);
    if (route === 'polyfea/app.webmanifest')
      return file(
        'application/manifest+json',
        JSON.stringify(pwa.webAppManifest),
      );
    if (route === 'polyfea-caching.json') {
      const lists = await this.lists.read(registry, incoming);
      const rules = cachingRules(registry, frontendClass, lists);
      return file(JSON_TYPE, JSON.stringify(rules));
    }
    const body = workerScript(
      this.bundles.worker,
      pwa,
      interceptorsOf(registry, frontendClass),
      new URLSearchParams(incoming.query),
    );
    const scope = pwa.scope && URL.parse(pwa.scope, `http://any${base}`);
    const headers = {
      'content-type': SCRIPT,
      ...NOT_STORED,
      ...(scope && { 'service-worker-allowed': scope.pathname }),
    };
    return { status: 200, body, headers };
  }
}
