import {
  byPackage,
  byWarning,
  mayBeSilent,
  withoutCutWord,
} from './refinements';

const since = '2026-01-01T10:00:00Z';

it.each([
  [undefined, 'no such account', 'no such account'],
  ['Unsynced: a', 'a is invalid', 'Unsynced: a. Last warning: a is invalid'],
  ['cannot compose', 'cannot compose: timeout', 'cannot compose: timeout'],
  ['cannot compose: timeout', 'timeout', undefined],
])('adds to %j the warning %j only if that says more', (own, text, message) => {
  const verdict = { health: 'progressing', message: own, since } as const;
  expect(byWarning(verdict, { message: text, lastAt: since })).toEqual(
    message && { ...verdict, message },
  );
});

it('ignores a warning from before the present state', () => {
  const old = { message: 'mended since', lastAt: '2026-01-01T09:59:00Z' };
  expect(byWarning({ health: 'progressing', since }, old)).toBeUndefined();
});

it('takes only a recent warning for a composite that merely waits', () => {
  const verdict = { health: 'progressing', phase: 'Creating', since } as const;
  const after = (minutes: number) =>
    byWarning(
      verdict,
      { message: 'no quota', lastAt: since },
      Date.parse(since) + minutes * 60_000,
    );
  expect(after(5)).toMatchObject({ message: 'no quota' });
  expect(after(7)).toBeUndefined();
});

it('gives no Event to a managed resource whose provider reports', () => {
  const managed = (verdict): any => ({ role: 'managed', verdict });
  expect(mayBeSilent(managed({ phase: 'Creating' }))).toBe(false);
  expect(mayBeSilent(managed({ message: 'Nobody has reported' }))).toBe(true);
});

it('drops the word at which a long warning may have been cut', () => {
  const words = 'word '.repeat(198);
  expect(withoutCutWord(`${words}half-a-val`)).toBe(`${words}…`);
  expect(withoutCutWord('a whole value')).toBe('a whole value');
});

it('blames a package that is down, but not from before the object was made', () => {
  const found: any = { verdict: { health: 'progressing' }, createdAt: since };
  const fault: any = {
    label: 'Provider',
    object: { name: 'provider-s3' },
    message: 'No pod is ready',
    since: '2025-01-01T00:00:00Z',
  };
  expect(byPackage(found, 'Bucket logs', fault)).toEqual({
    health: 'degraded',
    title: 'Provider provider-s3 is down, and Bucket logs needs it',
    message: 'No pod is ready',
    since,
  });
});
