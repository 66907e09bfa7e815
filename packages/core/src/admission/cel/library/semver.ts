import { compareCodePoints } from '../../../go';
import { sign } from '../compare';
import { fail } from '../failures';
import { Boxed, type Version } from '../values';
import { func, method } from './define';
import { quote } from './strings';

const NUMBER = /^(0|[1-9]\d{0,19})$/;
const PARTS = /^([^-+]*)(?:-([^+]*))?(?:\+(.*))?$/s;

const isDigits = (text: string) => /^\d+$/.test(text);
const isWord = (text: string) => /^[\dA-Za-z-]+$/.test(text);
const isNumber = (text: string) =>
  NUMBER.test(text) && BigInt(text) < 2n ** 64n;

/** Drops a `v` and leading zeros, and fills in a missing minor or patch number. */
function normalize(text: string): string {
  const [major, minor, ...rest] = text.replace(/^v/, '').split('.');
  const patch = rest.length > 0 ? rest.join('.') : undefined;
  const parts = [major, minor, patch]
    .filter(part => part !== undefined)
    .map(part => {
      if (part.length <= 1) return part;
      const bare = part.replace(/^0+/, '');
      return /^\d/.test(bare) ? bare : `0${bare}`;
    });
  if (parts.length < 3 && /[+-]/.test(parts[parts.length - 1])) return '';
  return [...parts, '0', '0'].slice(0, 3).join('.');
}

function read(text: string, isLoose: boolean): Version | undefined {
  const [, core = '', pre, build] =
    PARTS.exec(isLoose ? normalize(text) : text) ?? [];
  const release = core.split('.');
  const preRelease = pre?.split('.') ?? [];
  const isValid =
    release.length === 3 &&
    release.every(isNumber) &&
    preRelease.every(id => (isDigits(id) ? isNumber(id) : isWord(id))) &&
    (build?.split('.') ?? []).every(isWord);
  return isValid ? { release: release.map(BigInt), preRelease } : undefined;
}

function parse(text: string, isLoose: boolean) {
  const version =
    read(text, isLoose) ?? fail(`${quote(text)} is not a semantic version`);
  const identity = `${version.release.join('.')}-${version.preRelease.join('.')}`;
  return new Boxed('semver', version, identity);
}

function compareIdentifiers(a: string, b: string): number {
  if (isDigits(a) && isDigits(b)) return sign(BigInt(a), BigInt(b));
  return sign(isDigits(b), isDigits(a)) || compareCodePoints(a, b);
}

function order(a: Version, b: Version): number {
  const [x, y] = [a.preRelease, b.preRelease];
  const differences = [
    ...a.release.map((part, at) => sign(part, b.release[at])),
    // A release comes after its own pre-releases.
    sign(x.length === 0, y.length === 0),
    ...x.slice(0, y.length).map((id, at) => compareIdentifiers(id, y[at])),
    sign(x.length, y.length),
  ];
  return differences.find(difference => difference !== 0) ?? 0;
}

export const SEMVER = [
  func('semver', ['string'], text => parse(text, false)),
  func('semver', ['string', 'bool'], parse),
  func('isSemver', ['string'], text => read(text, false) !== undefined),
  func(
    'isSemver',
    ['string', 'bool'],
    (text, isLoose) => read(text, isLoose) !== undefined,
  ),
  ...['major', 'minor', 'patch'].map((name, at) =>
    method(name, ['semver'], ({ release }) => BigInt.asIntN(64, release[at])),
  ),
  method('compareTo', ['semver', 'semver'], (a, b) => BigInt(order(a, b))),
  method('isLessThan', ['semver', 'semver'], (a, b) => order(a, b) < 0),
  method('isGreaterThan', ['semver', 'semver'], (a, b) => order(a, b) > 0),
];
