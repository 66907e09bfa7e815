import {
  generationOf,
  identityOf,
  kindNamed,
  stringAt,
  valueAt,
  type KindSpec,
} from '../../kubernetes';
import { declarationOf } from '../../workloads/declaration';
import type { WorkloadSettings } from '../../workloads/settings';
import type { PolyfeaObject } from './model';
import { readClass } from './readClass';
import { readMicroFrontend } from './readMicroFrontend';
import { readStatus } from './readStatus';
import { readWebComponent } from './readWebComponent';
import { SpecReader } from './SpecReader';

export const POLYFEA_API = '/apis/polyfea.github.io/v1alpha1';

export const POLYFEA_PLURALS = {
  MicroFrontendClass: 'microfrontendclasses',
  MicroFrontend: 'microfrontends',
  WebComponent: 'webcomponents',
} as const;

export type PolyfeaKindName = keyof typeof POLYFEA_PLURALS;

export type PolyfeaKinds = ReturnType<typeof polyfeaKinds>;

export function polyfeaKinds(settings: WorkloadSettings) {
  const kindOf = <T extends PolyfeaObject>(
    kind: PolyfeaKindName,
    read: (object: PolyfeaObject, spec: SpecReader) => T,
  ): KindSpec<T> => ({
    ...kindNamed('polyfea.github.io', kind, 'v1alpha1'),
    plural: POLYFEA_PLURALS[kind],
    namespaced: kind !== 'MicroFrontendClass',
    project: raw => {
      // A finalizer that nobody removes must not keep a deleted object served.
      if (stringAt(raw, 'metadata', 'deletionTimestamp')) return undefined;
      const spec = new SpecReader(valueAt(raw, 'spec'));
      const object = {
        ...identityOf(raw),
        generation: generationOf(raw),
        resourceVersion: stringAt(raw, 'metadata', 'resourceVersion') ?? '',
        declaration: declarationOf(raw, settings),
        faults: spec.faults,
        reported: readStatus(valueAt(raw, 'status')),
      };
      return read(object, spec);
    },
  });
  return {
    /** Listed across the cluster, which suits either scope. */
    classes: kindOf('MicroFrontendClass', readClass),
    microFrontends: kindOf('MicroFrontend', readMicroFrontend),
    webComponents: kindOf('WebComponent', readWebComponent),
  };
}
