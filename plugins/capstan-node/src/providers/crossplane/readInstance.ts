import {
  identityOf,
  listAt,
  stringAt,
  valueAt,
  type DefinedKind,
  type InstanceReading,
  type PartRef,
} from '../../extensions/providerApi';
import { resourceVerdict } from './verdicts';

/** The fields that Crossplane adds to a `spec` and a `status`. They hold names, which messages need. */
const OWN_FIELD =
  /^(crossplane|conditions|claimConditionTypes|claimRef|resourceRefs?|composition(Revision)?(Ref|Selector)|compositionUpdatePolicy|compositeDeletePolicy|writeConnectionSecretToRef|publishConnectionDetailsTo)$/;

const authoredFields = (raw: unknown) =>
  ['spec', 'status']
    .flatMap(key => Object.entries(valueAt(raw, key) ?? {}))
    .flatMap(([key, value]) => (OWN_FIELD.test(key) ? [] : [value]));

function partRef(ref: unknown, namespace = stringAt(ref, 'namespace') ?? '') {
  const [version, group = ''] = (stringAt(ref, 'apiVersion') ?? '')
    .split('/')
    .reverse();
  const kind = stringAt(ref, 'kind');
  const name = stringAt(ref, 'name');
  const found: PartRef[] =
    kind && name ? [{ group, version, kind, namespace, name }] : [];
  return found;
}

/** Reads a claim, or a composite of any scope. */
export function readInstance(
  raw: unknown,
  { role, namespaced }: DefinedKind,
): InstanceReading {
  const spec = valueAt(raw, 'spec');
  const modern = valueAt(spec, 'crossplane');
  // The place that Crossplane does not use is free for a schema's own fields.
  const isLegacy =
    role === 'claim' ||
    (!namespaced &&
      !valueAt(modern, 'compositionRef') &&
      !valueAt(modern, 'resourceRefs'));
  const fields = isLegacy ? spec : modern;
  const reading = {
    verdict: resourceVerdict(raw),
    composition: stringAt(fields, 'compositionRef', 'name'),
    privateFields: authoredFields(raw),
  };
  if (role === 'claim')
    return { ...reading, parts: partRef(valueAt(spec, 'resourceRef'), '') };

  // A namespaced composite composes only in its own namespace.
  const own = namespaced ? identityOf(raw).namespace : undefined;
  return {
    ...reading,
    parts: listAt(fields, 'resourceRefs').flatMap(it => partRef(it, own)),
    claim: isLegacy ? partRef(valueAt(spec, 'claimRef')).at(0) : undefined,
  };
}
