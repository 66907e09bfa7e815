import {
  annotationAt,
  findCondition,
  identityOf,
  listAt,
  stringAt,
  valueAt,
  type CompositionProvider,
  type PartRef,
} from '../../extensions/providerApi';
import { xrdKind } from './definitions';
import { crossplaneForms } from './forms';
import { onDeletionOf } from './deletion';
import { packageKinds } from './packages';
import { resourceVerdict } from './verdicts';

function partRef(ref: unknown, namespace: string): PartRef[] {
  const [version, group = ''] = (stringAt(ref, 'apiVersion') ?? '')
    .split('/')
    .reverse();
  const kind = stringAt(ref, 'kind');
  const name = stringAt(ref, 'name');
  return kind && name ? [{ group, version, kind, namespace, name }] : [];
}

export const crossplaneProvider: CompositionProvider = {
  id: 'crossplane',
  title: 'Crossplane',
  definitionKind: xrdKind,
  packageKinds,
  forms: crossplaneForms,

  readInstance(raw, { role }) {
    const spec = valueAt(raw, 'spec');
    const fields = valueAt(spec, 'crossplane') ?? spec;
    const verdict = resourceVerdict(raw);
    const composition = stringAt(fields, 'compositionRef', 'name');
    if (role === 'claim') {
      const parts = partRef(valueAt(spec, 'resourceRef'), '');
      return { verdict, composition, parts };
    }
    // A namespaced composite composes only in its own namespace.
    const refOf = (ref: unknown) =>
      partRef(
        ref,
        identityOf(raw).namespace || (stringAt(ref, 'namespace') ?? ''),
      );
    const [claim] = refOf(valueAt(spec, 'claimRef'));
    const parts = listAt(fields, 'resourceRefs').flatMap(refOf);
    return { verdict, composition, parts, claim };
  },

  makerOf({ controller, annotations }) {
    if (!controller) return undefined;
    const { group, kind, uid } = controller;
    const partName = annotations['crossplane.io/composition-resource-name'];
    return { group, kind, uid, partName };
  },

  readManaged(raw) {
    const isManaged =
      valueAt(raw, 'spec', 'forProvider') ??
      valueAt(raw, 'spec', 'providerConfigRef') ??
      (findCondition(raw, 'Synced') && findCondition(raw, 'Ready'));
    if (!isManaged) return undefined;
    return {
      verdict: resourceVerdict(raw),
      externalName: annotationAt(raw, 'crossplane.io/external-name'),
      onDeletion: onDeletionOf(raw),
    };
  },
};
