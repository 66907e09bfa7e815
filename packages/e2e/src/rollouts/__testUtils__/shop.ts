import { workload } from '../../catalog/__testUtils__/manifests';
import { application, canary, create, RUNNING } from './argo';

export const CART = 'production/shop/cart';
export const TRACKING = 'argocd.argoproj.io/tracking-id';

export const cartManifest = () =>
  canary('shop/cart', {
    component: 'cart',
    [TRACKING]: 'cart:argoproj.io/Rollout:shop/cart',
  });

/** The Application, kept in staging, that deploys the cart to production. */
export const cartApplication = revision =>
  application('cart', { name: 'eu-1', namespace: 'shop' }, revision);

/** Runs retail's cart in both clusters, and gives production's Rollout. */
export async function deployCart(stack) {
  const { staging, production } = stack.clusters;
  await stack.installInStaging();
  await create(staging, cartManifest(), RUNNING);
  const cart = await create(production, cartManifest(), RUNNING);
  for (const path of ['staging/shop/cart', CART])
    await stack.placement('retail', 'cart', path, { health: 'progressing' });
  return cart;
}

/** A Rollout of retail's that takes its pod template from a Deployment. */
export async function deployBorrower({ clusters: { production } }) {
  const keys = { component: 'borrower' };
  const workloadRef = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    name: 'lender',
  };
  await production.admin.apply(workload('shop/lender', keys));
  await create(
    production,
    canary('shop/borrower', keys, { workloadRef, template: undefined }),
    RUNNING,
  );
}
