import { attachments } from './attachments';

const CART = 'component:default/cart';
const object = (namespace, name) => ({
  cluster: 'lab',
  namespace,
  kind: 'MicroFrontend',
  name,
});
const known = object('shop', 'cart');

function entityOf(subject, { rule = CART, isBlind = false, claims = [] } = {}) {
  const record = { owner: 'group:default/retail', objects: [known] };
  return attachments({
    byRule: () => rule,
    records: new Map([[CART, record]]),
    isBlind,
    settings: { claims },
  }).entityOf(subject);
}

it('attaches a new object before the catalog has it', () => {
  expect(entityOf(object('mall', 'badge'))).toBe(CART);
});

it('lets go of an object that has moved, and names no entity that is not there yet', () => {
  expect(entityOf(known, { rule: 'component:default/new' })).toBeUndefined();
});

it("keeps out a namespace that the entity's owner does not allow", () => {
  const claims = [{ owner: 'group:default/retail', namespaces: ['shop'] }];
  expect(entityOf(object('shop', 'badge'), { claims })).toBe(CART);
  expect(entityOf(object('mall', 'badge'), { claims })).toBeUndefined();
});

it('trusts the catalog while a cluster is unread, and lets no namesake in', () => {
  const isBlind = true;
  expect(entityOf(known, { isBlind, rule: 'component:default/x' })).toBe(CART);
  expect(entityOf(object('shop', 'badge'), { isBlind })).toBe(CART);
  expect(entityOf(object('mall', 'cart'), { isBlind })).toBeUndefined();
});
