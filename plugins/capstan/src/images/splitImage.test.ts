import fc from 'fast-check';
import { splitImage } from './splitImage';

it.each([
  ['redis', ['', 'redis', '', '']],
  ['redis:7', ['', 'redis', ':7', '']],
  ['host:5000/shop/cart', ['host:5000/shop/', 'cart', '', '']],
  ['shop/cart@sha256:ab', ['shop/', 'cart', '', '@sha256:ab']],
  ['host:5000/cart:1@sha256:ab', ['host:5000/', 'cart', ':1', '@sha256:ab']],
])('splits %s', (image, [path, name, tag, digest]) => {
  expect(splitImage(image)).toEqual({ path, name, tag, digest });
});

it('loses nothing of any text', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a/:@.') }), image => {
      const { path, name, tag, digest } = splitImage(image);
      expect(path + name + tag + digest).toBe(image);
    }),
    { seed: 1 },
  );
});
