import { waitFor } from '@capstan-gitops/devcluster';
import { expectText } from './__testUtils__/browserStack';
import { microfrontendPageTests } from './__testUtils__/microfrontendPageTests';
import {
  microfrontendStack,
  SHOP_CLASS,
} from './__testUtils__/microfrontendStack';

const stack = microfrontendStack();

const CART = {
  apiVersion: SHOP_CLASS.apiVersion,
  kind: 'MicroFrontend',
  metadata: { namespace: 'checkout', name: 'shop-cart' },
};
const CART_FILES = '/polyfea/proxy/checkout/shop-cart/1/';

const served = async (path: string) =>
  (await fetch(stack.shellUrl(path))).text();
const untilCartIsServed = (expected: boolean) =>
  waitFor(async () => {
    const area = await served('/polyfea/context-area/header?path=./');
    expect(area).toContain(expected ? 'cart-badge' : '"elements":[]');
  });
const untilControlled = (script = 'sw.mjs') =>
  waitFor(async () =>
    expect(
      await stack.page.evaluate(
        'navigator.serviceWorker.controller?.scriptURL',
      ),
    ).toContain(script),
  );
const cartLink = (count: number) =>
  stack.page.getByRole('link', { name: `Cart (${count})` });
const fetchInPage = (path: string) =>
  stack.page.evaluate(
    url =>
      fetch(url).then(
        it => it.text(),
        () => 'failed',
      ),
    path,
  );

beforeEach(async () => {
  await stack.admit('storefront', 'checkout');
  await untilCartIsServed(true);
});

describe('the portal', () => {
  microfrontendPageTests(stack);
});

describe('the shell', () => {
  it('loads one microfrontend after the other that it depends on, under the default CSP', async () => {
    const { page } = stack;
    const violations = [];
    const scripts = [];
    await page.exposeFunction('report', it => violations.push(it));
    await page.addInitScript(
      `addEventListener('securitypolicyviolation', it => report(it.violatedDirective))`,
    );
    page.on('request', it => scripts.push(it.url().split('/').pop()));

    const response = await page.goto(stack.shellUrl());
    expect(response.headers()['content-security-policy']).toMatch(
      /^default-src 'self';.*script-src 'strict-dynamic' 'nonce-/,
    );
    await cartLink(0).waitFor();
    await page.getByRole('button', { name: 'Add Hand grinder' }).click();
    await cartLink(1).click();
    await page.getByText('Products').waitFor({ state: 'detached' });
    await page.getByText('Add €2.00 for free delivery.').waitFor();
    expect(scripts.filter(it => /^(frame|cart)\.js$/.test(it))).toEqual([
      'frame.js',
      'cart.js',
    ]);

    // The one violation that is provoked shows that others would have been heard.
    await page.evaluate(
      `document.body.setAttribute('onclick', ';'); document.body.click()`,
    );
    await waitFor(() => violations.length > 0);
    expect(violations).toEqual(['script-src-attr']);
  });

  it('loses a microfrontend that the policy rejects, as kubectl and the tab do', async () => {
    const { page, cluster } = stack;
    const shell = await page.context().browser().newPage();
    await shell.goto(stack.shellUrl());
    await shell.getByText('Your cart').waitFor();
    await stack.openComponent('cart', 'microfrontends');
    const row = page.getByRole('group', {
      name: 'MicroFrontend checkout/shop-cart',
    });
    await expectText(row, /shop-cart\s+Ready/);

    await stack.admit('storefront');
    await waitFor(async () => {
      const table = await cluster.kubectl(['get', 'microfrontends', '-A']);
      expect(table).toMatch(/shop-cart .*Rejected/);
      expect(table).toMatch(/shop-frame .*Ready/);
    });
    await expectText(row, /shop-cart\s+Rejected/);
    await untilCartIsServed(false);
    await shell.reload();
    await shell.getByText('House blend').waitFor();
    await shell.getByText('Your cart').waitFor({ state: 'detached' });
    await shell.close();
    expect((await fetch(stack.shellUrl(`${CART_FILES}cart.js`))).status).toBe(
      404,
    );
  });

  it("follows changed caching rules at the interval, despite a microfrontend's broken ones", async () => {
    const { page, cluster, files } = stack;
    Object.assign(files, {
      'checkout/cart/terms.txt': 'first',
      'checkout/cart/rates.json': 'first',
      'checkout/cart/broken.js': 'throw new Error("on purpose")',
      'checkout/cart/hello.js': `export default {
        intercept: it => it.url.endsWith('/hello') ? Promise.resolve(new Response('intercepted')) : undefined,
      }`,
    });
    const setWorker = serviceWorker =>
      cluster.admin.patch(CART, { spec: { serviceWorker } });
    const precache = revision => ({
      preCache: [{ url: 'absent.js' }, { url: 'terms.txt', revision }],
    });
    await cluster.admin.patch(SHOP_CLASS, {
      spec: {
        progressiveWebApp: {
          serviceWorker: { polyfeaSWReconcileInterval: 1000 },
        },
      },
    });
    await waitFor(async () =>
      expect(await served('/')).toContain('content="1000"'),
    );
    await page.goto(stack.shellUrl());
    await cartLink(0).waitFor();
    await page.getByText('Your cart').waitFor();
    await page.getByText('House blend').waitFor();
    await untilControlled();

    await setWorker({
      ...precache('1'),
      cacheRoutes: [{ pattern: '(' }, { pattern: '^rates' }],
      interceptors: ['broken', 'hello'].map(name => ({
        name,
        moduleUrl: `${name}.js`,
      })),
    });
    // Asking the old worker over and over would keep it from being replaced.
    await untilControlled('broken.js');
    expect(await fetchInPage('/hello')).toBe('intercepted');
    await fetchInPage(`${CART_FILES}rates.json`);
    await untilCached(`${CART_FILES}rates.json`);
    await untilCached(`${CART_FILES}terms.txt?__WB_REVISION__=1`);
    files['checkout/cart/terms.txt'] = files['checkout/cart/rates.json'] =
      'second';
    expect(await fetchInPage(`${CART_FILES}terms.txt`)).toBe('first');
    expect(await fetchInPage(`${CART_FILES}rates.json`)).toBe('first');

    await setWorker(precache('2'));
    await untilCached(`${CART_FILES}terms.txt?__WB_REVISION__=2`);
    await waitFor(async () =>
      expect(await fetchInPage(`${CART_FILES}terms.txt`)).toBe('second'),
    );
    await setWorker(null);
    await waitFor(async () =>
      expect(await served('/sw.mjs')).not.toContain('hello.js'),
    );
  });

  // Last, as it ends the server. Chromium's offline switch alone spares the worker's requests.
  it('reloads offline after a single visit', async () => {
    const { page } = stack;
    await page.goto(stack.shellUrl());
    await cartLink(0).waitFor();
    await untilControlled();
    await untilCached(`${CART_FILES}cart.js`);
    for (const name of ['frame.js', 'kit.js', 'theme.css'])
      await untilCached(`/polyfea/proxy/storefront/shop-frame/1/${name}`);

    await stack.backstage.kill();
    await page.context().setOffline(true);
    await page.reload();
    await page.getByRole('button', { name: 'Add House blend' }).click();
    await cartLink(1).waitFor();
    expect(await fetchInPage('/polyfea-caching.json')).toBe('failed');
  });
});

function untilCached(path: string) {
  return waitFor(
    () => stack.page.evaluate(async url => !!(await caches.match(url)), path),
    { description: `a cached ${path}` },
  );
}
