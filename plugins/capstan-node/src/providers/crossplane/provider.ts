import {
  annotationAt,
  findCondition,
  stringAt,
  valueAt,
  type CompositionProvider,
} from '../../extensions/providerApi';
import { xrdKind, type Xrd } from './definitions';
import { crossplaneForms } from './forms';
import { onDeletionOf } from './deletion';
import { packageKinds } from './packages';
import { readInstance } from './readInstance';
import { teraSkyEntityOf } from './teraSky';
import { ownKindVerdict, resourceVerdict } from './verdicts';

const EXTERNAL_NAME = 'crossplane.io/external-name';

export const crossplaneProvider: CompositionProvider<Xrd> = {
  id: 'crossplane',
  title: 'Crossplane',
  definitionKind: xrdKind,
  packageKinds,
  teraSkyEntityOf,
  forms: crossplaneForms,

  readInstance,
  verdictOf: ownKindVerdict,

  makerOf({ controller, annotations }) {
    // Kubernetes' own controllers own most objects, and an XRD's group has a dot.
    if (!controller?.group.includes('.')) return undefined;
    const { group, kind, uid } = controller;
    const partName = annotations['crossplane.io/composition-resource-name'];
    return { group, kind, uid, partName };
  },

  readManaged(raw) {
    const isManaged =
      valueAt(raw, 'spec', 'forProvider') ??
      valueAt(raw, 'spec', 'providerConfigRef') ??
      valueAt(raw, 'status', 'atProvider') ??
      (findCondition(raw, 'Synced') && annotationAt(raw, EXTERNAL_NAME)) ??
      stringAt(findCondition(raw, 'Synced'), 'reason')?.startsWith('Reconcile');
    if (!isManaged) return undefined;
    return {
      verdict: resourceVerdict(raw),
      externalName: annotationAt(raw, EXTERNAL_NAME),
      privateFields: [
        valueAt(raw, 'spec', 'forProvider'),
        valueAt(raw, 'spec', 'initProvider'),
        valueAt(raw, 'status', 'atProvider'),
      ],
      publicNames: ['providerConfigRef', 'writeConnectionSecretToRef'].flatMap(
        it => stringAt(raw, 'spec', it, 'name') ?? [],
      ),
      onDeletion: onDeletionOf(raw),
    };
  },
};
