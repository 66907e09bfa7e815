import {
  identityOf,
  numberAt,
  ownerUidsOf,
  stringAt,
  stringMapAt,
  type KindSpec,
} from '@capstan-gitops/core';
import { ObjectStore, type ObjectListener } from './ObjectStore';
import { Reflector, type ReflectorOptions } from './Reflector';
import type { Crd } from './types';

export const CRDS: KindSpec<Crd> = {
  kind: 'CustomResourceDefinition',
  group: 'apiextensions.k8s.io',
  versions: ['v1'],
  plural: 'customresourcedefinitions',
  namespaced: false,
  optional: false,
  metadataOnly: true,
  project: raw => ({
    ...identityOf(raw),
    labels: stringMapAt(raw, 'metadata', 'labels'),
    owners: ownerUidsOf(raw),
    generation: numberAt(raw, 'metadata', 'generation'),
    resourceVersion: stringAt(raw, 'metadata', 'resourceVersion'),
  }),
};

export interface CrdWatchOptions extends Omit<
  ReflectorOptions,
  'spec' | 'onChange'
> {
  /** `redefined` is set when the CRD was deleted or its spec was changed. */
  onCrd(name: string, redefined: boolean): void;
}

/** Follows which CRDs a cluster has. It logs nothing, as the right to watch them is optional. */
export class CrdWatch {
  readonly reflector: Reflector;
  readonly store: ObjectStore<Crd>;
  /** Set once a feature wants to hear of CRDs too. */
  follower?: Pick<ReflectorOptions, 'onChange'> & {
    onObject: ObjectListener<Crd>;
  };

  constructor({ onCrd, ...options }: CrdWatchOptions) {
    this.reflector = new Reflector({
      ...options,
      spec: CRDS,
      onChange: wasConnecting => this.follower?.onChange(wasConnecting),
    });
    this.store = new ObjectStore(CRDS, (before, after) => {
      if (before) onCrd(before.name, before.generation !== after?.generation);
      else if (after) onCrd(after.name, false);
      this.follower?.onObject(before, after);
    });
    this.reflector.feed(this.store);
  }

  get live(): boolean {
    return this.reflector.status.current;
  }

  /** Whether the cluster has this CRD, or `undefined` if that cannot be known. */
  async has(name: string): Promise<boolean | undefined> {
    await this.reflector.status.attempted;
    if (this.reflector.status.condition === 'forbidden') return undefined;
    if (this.store.get('', name)) return true;
    return this.live ? false : undefined;
  }
}
