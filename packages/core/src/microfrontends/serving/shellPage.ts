import type { StringMap } from '../../kubernetes';
import type { EvaluatedMicroFrontend, Registry } from '../evaluation/model';
import type { ProgressiveWebApp } from '../resources/pwa';
import { addressOf, isHttpUrl, proxyScope, servedBy } from './addresses';
import type { ChosenBase } from './chooseBase';

const MIN_INTERVAL_MS = 1_000;
/** Browsers treat a longer delay as zero. */
const MAX_INTERVAL_MS = 2 ** 31 - 1;

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};
const escape = (text: string) => text.replace(/[&<>"']/g, it => ENTITIES[it]);

const meta = (name: string, content: string) =>
  `<meta name="${escape(name)}" content="${escape(content)}">`;

export function reconcileIntervalOf(pwa: ProgressiveWebApp): number {
  const atLeast = Math.max(pwa.reconcileIntervalMs, MIN_INTERVAL_MS);
  return Math.min(atLeast, MAX_INTERVAL_MS);
}

function importMapOf(microFrontends: EvaluatedMicroFrontend[]) {
  const imports = new Map<string, string>();
  const scopes = new Map<string, Record<string, string>>();
  for (const microFrontend of microFrontends) {
    const resolve = (specifiers: StringMap) =>
      Object.entries(specifiers).map(([specifier, path]) => [
        specifier,
        isHttpUrl(path) ? path : addressOf(microFrontend, path),
      ]);
    const { optional, scoped } = microFrontend.object.importMap;
    for (const [specifier, address] of resolve(optional)) {
      if (!imports.has(specifier)) imports.set(specifier, address);
    }
    const own = resolve(scoped);
    if (own.length > 0)
      scopes.set(`./${proxyScope(microFrontend)}`, Object.fromEntries(own));
  }
  return {
    imports: Object.fromEntries(imports),
    scopes: Object.fromEntries(scopes),
  };
}

/** The page for every path that is no other route. */
export function shellPage(
  registry: Registry,
  { frontendClass, base }: ChosenBase,
  nonce: string,
): string {
  const { title, extraMetaTags, pwa, shape } = frontendClass.object;
  const withNonce = `nonce="${escape(nonce)}"`;
  const script = (name: string) =>
    `<script type="module" src="./polyfea/${name}" ${withNonce}></script>`;
  const hasViewport = extraMetaTags.some(
    ({ name }) => name.toLowerCase() === 'viewport',
  );

  const head = [
    '<meta charset="utf-8">',
    `<base href="${escape(base)}">`,
    `<title>${escape(title)}</title>`,
    meta('csp-nonce', nonce),
    ...extraMetaTags.map(({ name, content }) => meta(name, content)),
  ];
  if (!hasViewport)
    head.push(meta('viewport', 'width=device-width, initial-scale=1'));
  if (shape === 'v0.11') {
    const map = JSON.stringify(importMapOf(servedBy(registry, frontendClass)));
    const text = map.replaceAll('<', '\\u003c');
    head.push(`<script type="importmap" ${withNonce}>${text}</script>`);
  }
  head.push(script('boot.mjs'));
  if (pwa) {
    const credentials =
      shape === 'v0.11' ? ' crossorigin="use-credentials"' : '';
    head.push(
      `<link rel="manifest" href="./polyfea/app.webmanifest"${credentials} ${withNonce}>`,
      script('register.mjs'),
      meta('polyfea-sw-reconcile-interval', `${reconcileIntervalOf(pwa)}`),
    );
    if (pwa.scope) head.push(meta('polyfea-sw-scope', pwa.scope));
  }
  return `<!doctype html>\n<html>\n<head>\n${head.join('\n')}\n</head>\n<body></body>\n</html>\n`;
}
