import fc from 'fast-check';
import { headOf, messageAt, shortened } from './text';

it('keeps as many whole characters as fit', () => {
  const characters = fc.array(fc.constantFrom('a', 'é', '🚀'));
  fc.assert(
    fc.property(characters, fc.nat(12), (all, length) => {
      const fits = count => all.slice(0, count).join('').length <= length;
      const kept = all.filter((_, at) => fits(at + 1));
      expect(headOf(all.join(''), length)).toBe(kept.join(''));
    }),
    { seed: 1 },
  );
});

it('counts the ellipsis, and adds it only to what was cut', () => {
  expect(shortened('ab🚀', 4)).toBe('ab🚀');
  expect(shortened('ab🚀c', 4)).toBe('ab…');
});

it("does not cut a controller's message within an emoji", () => {
  const head = 'a'.repeat(999);
  expect(messageAt({ message: `${head}🚀` }, 'message')).toBe(head);
});
