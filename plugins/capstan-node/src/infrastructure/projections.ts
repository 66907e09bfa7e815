import {
  declarationOf,
  identityOf,
  statusOf,
  stringMapAt,
  typedControllerOf,
  valueAt,
  type KindSpec,
  type Workload,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import type {
  CompositionProvider,
  Maker,
  PartMarks,
} from '../extensions/compositionProviders';
import type { ProviderErrors } from '../graph/ProviderErrors';
import type { ServedKind } from './ServedKinds';
import type { ComposedObject, InstanceKind } from './types';

/** Kinds without a status, whose content Capstan has no reason to receive. */
const STATUSLESS = [
  'configmaps',
  'serviceaccounts',
  'roles',
  'rolebindings',
  'clusterroles',
  'clusterrolebindings',
];

/** Reduces instances, parts and workloads to what trees are made of. */
export class Projections {
  constructor(
    private readonly providers: readonly CompositionProvider[],
    private readonly settings: WorkloadSettings,
    private readonly errors: ProviderErrors,
  ) {}

  instanceSpec(defined: InstanceKind): KindSpec<ComposedObject> {
    const { group, kind, plural, versions, namespaced, provider } = defined;
    const served = { group, kind, plural, versions, namespaced };
    return {
      ...served,
      optional: true,
      offHeap: true,
      listFirst: true,
      project: raw => {
        const { verdict, ...reading } = provider.readInstance(raw, defined);
        const declaration = declarationOf(raw, this.settings);
        return {
          ...this.#common(raw, served),
          role: defined.role,
          verdict,
          instance: { ...reading, declaration },
        };
      },
    };
  }

  partSpec(served: ServedKind): KindSpec<ComposedObject> {
    const isBuiltIn = /^[^.]*$|\.k8s\.io$/.test(served.group);
    return {
      ...served,
      optional: served.group.includes('.'),
      offHeap: true,
      discretionary: true,
      metadataOnly: isBuiltIn && STATUSLESS.includes(served.plural),
      project: raw => {
        const common = this.#common(raw, served);
        if (common.makers.length === 0) return undefined;
        const [managed] = this.providers.flatMap(
          it => this.errors.attempt(it, () => it.readManaged?.(raw)) ?? [],
        );
        if (managed) return { ...common, role: 'managed', ...managed };
        const { health = 'healthy', message } = valueAt(raw, 'status')
          ? statusOf({}, raw)
          : {};
        return { ...common, role: 'object', verdict: { health, message } };
      },
    };
  }

  ofWorkload(served: ServedKind, workload: Workload): ComposedObject {
    const { namespace, name, uid, createdAt } = workload;
    const { health = 'healthy', message } = workload.status;
    return {
      apiVersion: apiVersionOf(served),
      role: 'workload',
      verdict: { health, message },
      makers: this.makersOfWorkload(workload),
      namespace,
      name,
      uid,
      createdAt,
    };
  }

  makersOfWorkload({ declaration: { labels }, controller }: Workload): Maker[] {
    return this.#makersOf({ labels, annotations: {}, controller });
  }

  #common(raw: unknown, served: ServedKind) {
    return {
      apiVersion: apiVersionOf(served),
      makers: this.#makersOf({
        labels: stringMapAt(raw, 'metadata', 'labels'),
        annotations: stringMapAt(raw, 'metadata', 'annotations'),
        controller: typedControllerOf(raw),
      }),
      ...identityOf(raw),
    };
  }

  #makersOf(marks: PartMarks): Maker[] {
    return this.providers.flatMap(
      it => this.errors.attempt(it, () => it.makerOf(marks)) ?? [],
    );
  }
}

const apiVersionOf = ({ group, versions: [version] }: ServedKind) =>
  group ? `${group}/${version}` : version;
