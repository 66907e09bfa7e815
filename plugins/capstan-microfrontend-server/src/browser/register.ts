// Runs in the shell page, as polyfea/register.mjs.
import type { CachingRules } from '@capstan-gitops/core/microfrontends';
import { CACHING_FILE, type PageMessage } from './protocol';

const meta = (name: string) =>
  document.querySelector<HTMLMetaElement>(`meta[name="${name}"]`)?.content;
const underBase = (path: string) => new URL(path, document.baseURI).href;

async function register(query = '') {
  const registration = await navigator.serviceWorker.register(
    underBase(`sw.mjs${query}`),
    { type: 'module', scope: underBase(meta('polyfea-sw-scope') ?? './') },
  );
  // Registering a known address again does not look at its content.
  if (!registration.installing) await registration.update();
  return registration;
}

/** Tries one interceptor alone, in a worker that controls no page. */
async function loads(moduleUrl: string): Promise<boolean> {
  try {
    const probe = await navigator.serviceWorker.register(
      underBase(`sw.mjs?${new URLSearchParams({ probe: moduleUrl })}`),
      { type: 'module', scope: underBase('polyfea/probe/') },
    );
    await probe.unregister();
    return true;
  } catch (error) {
    console.warn(`The interceptor ${moduleUrl} is left out.`, error);
    return false;
  }
}

/** A worker can only import statically, so one broken module would stop it whole. */
async function registerWithoutBrokenInterceptors() {
  const response = await fetch(underBase(CACHING_FILE));
  const caching: CachingRules | null = await response.json();
  const query = new URLSearchParams();
  for (const { moduleUrl } of caching?.interceptors ?? []) {
    if (!(await loads(moduleUrl))) query.append('skip', moduleUrl);
  }
  return register(query.size > 0 ? `?${query}` : '');
}

/** One tab at a time, as they would share the probe. */
const install = async () =>
  await navigator.locks.request(underBase('sw.mjs'), () =>
    register()
      .catch(registerWithoutBrokenInterceptors)
      .catch(error => {
        console.warn('The service worker cannot be updated now.', error);
        return navigator.serviceWorker.getRegistration();
      }),
  );

function tell(
  registration: ServiceWorkerRegistration | undefined,
  message: PageMessage,
) {
  const { installing, waiting, active } = registration ?? {};
  (installing ?? waiting ?? active)?.postMessage(message);
}

async function start() {
  const isFirstVisit = !navigator.serviceWorker.controller;
  const registration = await install();
  if (isFirstVisit) {
    new PerformanceObserver(list => {
      const urls = list
        .getEntries()
        .filter(it => it instanceof PerformanceResourceTiming)
        .filter(it => it.workerStart === 0)
        .map(it => it.name);
      if (urls.length > 0) tell(registration, { type: 'loaded', urls });
    }).observe({ type: 'resource', buffered: true });
  }
  const intervalMs = Number(meta('polyfea-sw-reconcile-interval'));
  const pause = () => new Promise(done => setTimeout(done, intervalMs));
  for (;;) {
    await pause();
    const current = await navigator.serviceWorker.getRegistration();
    // A request during a change of workers can keep the old one in place for minutes.
    const isChanging = current?.installing ?? current?.waiting;
    tell(isChanging ? current : await install(), { type: 'reconcile' });
  }
}

// Absent where the page is not a secure context.
if ('serviceWorker' in navigator) start();
