import {
  clusterKindNamed,
  identityOf,
  listAt,
  stringAt,
  valueAt,
  type CompositionForms,
} from '../../extensions/providerApi';

/** A claim and a legacy composite have these directly under `spec`. */
const LEGACY_FIELDS = [
  'claimRef',
  'compositeDeletePolicy',
  'compositionRef',
  'compositionRevisionRef',
  'compositionRevisionSelector',
  'compositionSelector',
  'compositionUpdatePolicy',
  'environmentConfigRefs',
  'publishConnectionDetailsTo',
  'resourceRef',
  'resourceRefs',
  'writeConnectionSecretToRef',
];

const versionsOf = (raw: unknown) => listAt(raw, 'spec', 'versions');
const schemaOf = (version: unknown) =>
  valueAt(version, 'schema', 'openAPIV3Schema');

export const crossplaneForms: CompositionForms = {
  managedFields(crd) {
    const categories = listAt(crd, 'spec', 'names', 'categories');
    if (!categories.includes('claim') && !categories.includes('composite'))
      return [];
    const own = valueAt(
      schemaOf(versionsOf(crd)[0]),
      ...['properties', 'spec', 'properties', 'crossplane', 'properties'],
    );
    return valueAt(own, 'compositionRef') ? ['crossplane'] : LEGACY_FIELDS;
  },

  readDefinition(raw) {
    const spec = valueAt(raw, 'spec');
    const schemas = Object.fromEntries(
      versionsOf(raw).map(it => [stringAt(it, 'name'), schemaOf(it)]),
    );
    if (valueAt(spec, 'enforcedCompositionRef')) return { schemas };
    // A composition must name the referenceable version.
    const version = versionsOf(raw).find(it => valueAt(it, 'referenceable'));
    const scope = stringAt(spec, 'scope') ?? 'LegacyCluster';
    const within = scope === 'LegacyCluster' ? [] : ['crossplane'];
    return {
      schemas,
      choice: {
        of: {
          apiVersion: `${stringAt(spec, 'group')}/${stringAt(version, 'name')}`,
          kind: stringAt(spec, 'names', 'kind') ?? '',
        },
        path: [...within, 'compositionRef', 'name'],
        default: stringAt(spec, 'defaultCompositionRef', 'name'),
      },
    };
  },

  compositionKind: {
    ...clusterKindNamed('apiextensions.crossplane.io', 'Composition', 'v1'),
    maxPageSize: 20,
    project: raw => ({
      ...identityOf(raw),
      implements: {
        apiVersion: stringAt(raw, 'spec', 'compositeTypeRef', 'apiVersion'),
        kind: stringAt(raw, 'spec', 'compositeTypeRef', 'kind'),
      },
    }),
  },
};
