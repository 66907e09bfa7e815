import { clientPathFor } from './clientPath';

it.each([
  ['./', undefined],
  ['./orders/7', undefined],
  ['/orders/7', './orders/7'],
  ['orders', './orders'],
  ['/', './'],
  ['.', './'],
  ['HTTPS://shop.example/orders', './orders'],
])('for %s, suggests %s', (typed, suggested) => {
  expect(clientPathFor(typed)).toBe(suggested);
});
