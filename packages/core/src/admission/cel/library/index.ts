import { words } from '../../objects/data';
import { noOverload } from '../failures';
import type { Meter } from '../Meter';
import { Boxed, typeOf, type Value } from '../values';
import { CONVERSIONS } from './conversions';
import { method, type Overload, type Parameter } from './define';
import { INTERPOLATION } from './interpolation';
import { LISTS } from './lists';
import { NAMED_FORMATS } from './namedFormats';
import { NETWORK } from './network';
import { OPERATORS } from './operators';
import { OPTIONALS } from './optionals';
import { QUANTITIES } from './quantities';
import { REGEX } from './regex';
import { SEMVER } from './semver';
import { STRINGS } from './strings';
import { TIME } from './time';
import { URLS } from './urls';

export { TYPE_NAMES } from './conversions';

// These compile, but never run: reading `authorizer` is already unknown.
const neverRun = (names: string, ...parameters: Parameter[]) =>
  Array.from(words(names), name => method(name, parameters, noOverload));
const AUTHORIZER = [
  ...neverRun('allowed error errored reason', 'dyn'),
  ...neverRun('check group name namespace path resource', 'dyn', 'dyn'),
  ...neverRun('subresource fieldSelector labelSelector', 'dyn', 'dyn'),
  ...neverRun('serviceAccount', 'dyn', 'dyn', 'dyn'),
];

const LIBRARY: readonly Overload[] = [
  ...OPERATORS,
  ...CONVERSIONS,
  ...STRINGS,
  ...INTERPOLATION,
  ...REGEX,
  ...LISTS,
  ...OPTIONALS,
  ...TIME,
  ...QUANTITIES,
  ...URLS,
  ...NETWORK,
  ...NAMED_FORMATS,
  ...SEMVER,
];

/** Gives a function that picks its overload by the types of its arguments. */
export function findFunction(name: string, isMethod: boolean, arity: number) {
  const overloads = [...LIBRARY, ...AUTHORIZER].filter(
    it =>
      it.name === name &&
      it.isMethod === isMethod &&
      it.parameters.length === arity,
  );
  if (overloads.length === 0) return undefined;
  return (args: Value[], meter: Meter): Value => {
    const overload = overloads.find(({ parameters }) =>
      parameters.every(
        (type, at) => type === 'dyn' || type === typeOf(args[at]),
      ),
    );
    if (!overload) return noOverload();
    meter.charge(1);
    const unboxed = args.map((arg, at) => {
      if (overload.parameters[at] === 'dyn') return arg;
      if (typeof arg === 'string') meter.spend(arg.length / 16);
      return arg instanceof Boxed ? arg.payload : arg;
    });
    return overload.run(...unboxed, meter);
  };
}
