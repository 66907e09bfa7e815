import { waitFor } from '@capstan-gitops/devcluster';
import { expectText, watchForReload } from './browserStack';
import { expectReadable } from './contrast';
import { type microfrontendStack, SHOP } from './microfrontendStack';

const NOT_ALLOWED =
  'Namespace not allowed by MicroFrontendClass namespace policy';

/** The portal's side of the shop. Each test needs the class to admit both namespaces. */
export function microfrontendPageTests(
  stack: ReturnType<typeof microfrontendStack>,
) {
  const byRole = (role, name) =>
    stack.page.getByRole(role, { name, exact: true });

  beforeAll(async () => {
    for (const path of [
      'component/default/cart',
      'component/default/storefront',
      'resource/default/shop',
    ]) {
      await waitFor(async () => {
        const response = await stack.backstage.fetch(
          `/api/catalog/entities/by-name/${path}`,
        );
        expect(await response.text()).toContain('capstan/microfrontends');
      });
    }
  });

  it('streams a rejection to the tab, the explainer and the class’s page', async () => {
    await stack.openComponent('cart', 'microfrontends');
    const cart = byRole('group', 'MicroFrontend checkout/shop-cart');
    await expectText(cart, /shop-cart\s+Ready\s+Status from the cluster/);
    await expectText(cart, /shop-frame\s+Resolved[^]*<cart-badge>\s+Ready/);
    const hrefOf = name =>
      cart.getByRole('link', { name, exact: true }).getAttribute('href');
    const url = 'http://cart.checkout.svc.cluster.local:80';
    expect(await hrefOf(url)).toBe(url);
    expect(await hrefOf('shop-frame')).toMatch(/\/component\/storefront$/);
    await expectText(byRole('list', 'Shown elements'), '<cart-badge>');
    const hasReloaded = await watchForReload(stack.page);

    await stack.admit('storefront');
    await expectText(cart, /shop-cart\s+Rejected\s+Status from the cluster/);
    await expectText(cart, `Rejected: ${NOT_ALLOWED}`);
    await expectText(cart, 'NamespacePolicyValid: False');
    await expectText(
      byRole('list', 'Excluded elements'),
      /<cart-badge>[^<]*Namespace policy/,
    );
    expect(await hasReloaded()).toBe(false);

    await cart.getByRole('link', { name: 'shop', exact: true }).click();
    await stack.page.locator('a[href$="/shop/microfrontends"]').click();
    const shop = byRole('group', 'MicroFrontendClass shop');
    await expectText(shop, /FromNamespaces: storefront\s[^]*PWA\s+On/);
    await expectText(byRole('list', 'Accepted'), 'storefront/shop-frame');
    await expectText(
      byRole('list', 'Rejected'),
      new RegExp(
        `checkout/shop-cart\\s+Rejected\\s+Not served: ${NOT_ALLOWED}`,
      ),
    );
    await stack.admit('storefront', 'checkout');
    await expectText(byRole('list', 'Accepted'), 'checkout/shop-cart');
  });

  it('says that a MicroFrontend does not load, and why', async () => {
    const registration = SHOP.find(it => it.metadata.name === 'shop-cart');
    const { modulePath } = registration.spec;
    const change = spec => stack.cluster.admin.patch(registration, { spec });
    await stack.openComponent('cart', 'microfrontends');
    const cart = byRole('group', 'MicroFrontend checkout/shop-cart');
    const failing = byRole('list', 'Elements that do not load');
    await expectText(cart, /through the proxy\s+Loads/);
    try {
      await change({ modulePath: 'gone.js' });
      await expectText(cart, /shop-cart\s+Does not load\s+Its phase is Ready/);
      await expectText(cart, /<cart-badge>\s+Does not load/);
      await expectText(failing, /<cart-badge>[^]*gone.js: .* answers 404/);
      expect(await byRole('list', 'Shown elements').innerText()).not.toContain(
        '<cart-badge>',
      );
      await expectReadable(stack.page.getByRole('region'), () =>
        Promise.all([cart.waitFor(), failing.waitFor()]),
      );
      await change({ service: { domain: 'localhost' } });
      await expectText(
        cart,
        /proxy refuses it.* not under the proxy's clusterDomain/,
      );
    } finally {
      await change({ modulePath, service: { domain: null } });
    }
    await expectText(byRole('list', 'Shown elements'), '<cart-badge>');
  });

  it('explains an area by keyboard, and keeps the question in the address', async () => {
    const { page } = stack;
    await stack.open(
      '/catalog/default/resource/shop/microfrontends?path=/cart',
    );
    const shown = byRole('list', 'Shown elements');
    const excluded = byRole('list', 'Excluded elements');
    await byRole('button', 'content').press('Enter');
    await expectText(
      excluded,
      /<cart-summary>[^<]*displayRules\[0\]\.anyOf[^<]*"\/cart" does not match/,
    );

    await byRole('button', 'Use ./cart').press('Enter');
    await expectText(shown, /^1\.\s+<cart-summary>/);
    expect([...new URL(page.url()).searchParams].sort()).toEqual([
      ['area', 'content'],
      ['path', './cart'],
    ]);

    await byRole('textbox', 'Path').fill('./');
    await page.keyboard.press('Enter');
    await expectText(shown, /^1\.\s+<shop-products>[^]*2\.\s+<cart-summary>/);
    await page.goBack();
    await expectText(shown, /^1\.\s+<cart-summary>/);
    expect(await byRole('textbox', 'Path').inputValue()).toBe('./cart');
  });

  it('says calmly that a feature is switched off', async () => {
    const { page } = stack;
    // The answer of a backend without the features, which route tests get from a real one.
    const error = { message: 'See capstan.x.enabled.', switchedOff: true };
    await page.route(/\/api\/capstan\/.*(microfrontends|policy)/, route =>
      route.fulfill({ status: 404, json: { error } }),
    );
    await stack.openComponent('cart', 'microfrontends');
    await page.getByText('This feature is switched off').waitFor();
    await page.locator('a[href$="/cart/policy"]').first().click();
    await page.waitForURL(/\/policy$/);
    await page.getByText('See capstan.x.enabled.').waitFor();
    expect(await page.getByText(/Could not load|Export CSV/).count()).toBe(0);
  });
}
