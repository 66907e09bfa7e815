import fc from 'fast-check';
import { safeAddress, safeMessage } from './credentials';

it.each([
  'http://cart.shop.svc.cluster.local:80',
  'https://cdn.example/npm/@shop/cart@1.2.0/',
  'https://cdn.example:8443/@shop/cart',
  'http://[::1]:8080/@shop',
  '/app',
])('leaves %s as it is', address => {
  expect(safeAddress(address)).toBe(address);
});

it.each([
  ['https://bob:hunter2@cdn.example/a@1', 'https://***@cdn.example/a@1'],
  ['HTTPS://token@cdn.example', 'HTTPS://***@cdn.example'],
  [' https://bob:p@ss@cdn.example', ' https://***@cdn.example'],
  ['https://bob:a/b?c@cdn.example/x', 'https://***@cdn.example/x'],
  ['bob:hunter2@cdn.example/x', '***@cdn.example/x'],
  ['//bob:hunter2@cdn.example', '//***@cdn.example'],
  ['https://cdn.example/a?sig=s3cret&b', 'https://cdn.example/a?***'],
  ['https://cdn.example/#token=s3cret', 'https://cdn.example/#***'],
])('shows %s as %s', (address, shown) => {
  expect(safeAddress(address)).toBe(shown);
});

it('hides any password that a message quotes', () => {
  const password = fc.stringMatching(/^[a-z][\w:!$&+,;=%/?#-]{0,20}$/);
  fc.assert(
    fc.property(password, secret => {
      expect(safeMessage(`Get "https://bob:${secret}@cdn.example": EOF`)).toBe(
        'Get "https://***@cdn.example": EOF',
      );
    }),
    { seed: 8 },
  );
});
