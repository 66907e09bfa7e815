import { isFields, valueAt } from '../../../kubernetes';
import { DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE } from '../../names';
import { isNil } from '../values';
import { builtIn, expected, readNumeric, textOf } from './arguments';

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
  check('isDNS1123Subdomain', DNS_SUBDOMAIN.test),
  check('isValidLabelValue', LABEL_VALUE.test),
  check('isValidLabelKey', LABEL_KEY.test),
  // The API server lets an annotation's prefix have capitals.
  check('isValidAnnotationKey', text =>
    LABEL_KEY.test(text.replace(/[A-Z]+/g, capitals => capitals.toLowerCase())),
  ),
];
