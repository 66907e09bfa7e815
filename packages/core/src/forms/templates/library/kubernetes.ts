import { isFields, valueAt } from '../../../kubernetes';
import { isNil } from '../values';
import { builtIn, expected, readNumeric, textOf } from './arguments';

const DNS_PART = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const NAME = /^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$/;

const isSubdomain = (text: string) =>
  text.length <= 253 && text.split('.').every(part => DNS_PART.test(part));

const isName = (text: string) => text.length <= 63 && NAME.test(text);

function isKey(text: string): boolean {
  const slash = text.indexOf('/');
  return (
    isName(text.slice(slash + 1)) &&
    (slash < 0 || isSubdomain(text.slice(0, slash)))
  );
}

const check = (name: string, holds: (text: string) => boolean) =>
  builtIn(`${name} TEXT`, ([text]) => holds(textOf(text)));

function metadataNotes(noun: string, bucket: string) {
  function read([resource, key]: unknown[]): string {
    if (!isNil(resource) && !isFields(resource))
      throw expected('the resource (.) first', resource);
    return textOf(valueAt(resource, 'metadata', bucket, textOf(key)));
  }
  return [
    builtIn(`get${noun} RESOURCE KEY`, read),
    builtIn(`get${noun}Int RESOURCE KEY`, args =>
      Math.trunc(readNumeric(read(args)) ?? 0),
    ),
    builtIn(`has${noun} RESOURCE KEY`, args => read(args) !== ''),
  ];
}

function childOf(parent: unknown, key: unknown): unknown {
  return Array.isArray(parent)
    ? parent[readNumeric(key) ?? -1]
    : valueAt(parent, textOf(key));
}

export const KUBERNETES_NOTES = [
  ...metadataNotes('Label', 'labels'),
  ...metadataNotes('Annotation', 'annotations'),
  builtIn('get VALUE KEY...', ([root, ...keys]) => keys.reduce(childOf, root)),
  check('isDNS1123Subdomain', isSubdomain),
  check('isValidLabelValue', text => text === '' || isName(text)),
  check('isValidLabelKey', isKey),
  // The API server lets an annotation's prefix have capitals.
  check('isValidAnnotationKey', text =>
    isKey(text.replace(/[A-Z]+/g, capitals => capitals.toLowerCase())),
  ),
];
