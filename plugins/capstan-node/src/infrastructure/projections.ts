import {
  declarationOf,
  identityOf,
  isFields,
  stringAt,
  stringMapAt,
  typedControllerOf,
  valueAt,
  withoutCredentials,
  type KindSpec,
  type Workload,
  type WorkloadSettings,
} from '@capstan-gitops/core';
import { withFirstFailure } from './failingSince';
import { ask, cut, makersOf, makersOfWorkload, type Providers } from './makers';
import { partVerdict } from './partVerdict';
import type { PrivateValues } from './PrivateValues';
import { boundedReferences, isBuiltIn } from './references';
import type { ServedKind } from './ServedKinds';
import type { ComposedObject, InstanceKind } from './types';

const MAX_PHASE = 100;
const MAX_EXTERNAL_NAME = 1_000;
/** The fields of a status that verdicts are made of. */
const SHOWN = [
  'conditions',
  'state',
  'phase',
  'phaseReason',
  'message',
  'health',
];

function specAndStatusOf(raw: unknown): unknown[] {
  const status = valueAt(raw, 'status');
  const fields = isFields(status) ? Object.entries(status) : [];
  return [
    valueAt(raw, 'spec'),
    fields.flatMap(([key, value]) => (SHOWN.includes(key) ? [] : [value])),
  ];
}

/** An object as its provider read it. Its message has yet to be redacted. */
interface Reading {
  found: ComposedObject;
  privateFields?: unknown;
  publicNames?: string[];
}

export interface ProjectionOptions extends Providers {
  settings: WorkloadSettings;
}

/** Reduces one cluster's instances, parts and workloads to what trees are made of. */
export class Projections {
  constructor(
    private readonly options: ProjectionOptions,
    private readonly privateValues: PrivateValues,
  ) {}

  instanceSpec(defined: InstanceKind): KindSpec<ComposedObject> {
    const { group, kind, plural, versions, namespaced } = defined;
    return {
      ...{ group, kind, plural, versions, namespaced },
      ...this.#projecting(raw => this.#readInstance(raw, defined)),
      optional: true,
      listFirst: true,
    };
  }

  partSpec({ hasStatus, ...served }: ServedKind): KindSpec<ComposedObject> {
    const { group, kind, plural, versions, namespaced } = served;
    return {
      ...{ group, kind, plural, versions, namespaced },
      ...this.#projecting(raw => this.#readPart(raw, group, hasStatus)),
      optional: group.includes('.'),
      discretionary: true,
      // Capstan has no reason to receive what a ConfigMap holds.
      metadataOnly: isBuiltIn(group) && !hasStatus,
    };
  }

  ofWorkload(spec: KindSpec<Workload>, workload: Workload): ComposedObject {
    const { namespace, name, uid, createdAt } = workload;
    const { health = 'healthy', message } = workload.status;
    return {
      apiVersion: [spec.group, spec.versions[0]].filter(Boolean).join('/'),
      role: 'workload',
      verdict: { health, message },
      makers: makersOfWorkload(this.options, workload),
      namespace,
      name,
      uid,
      createdAt,
    };
  }

  #projecting(read: (raw: unknown) => Reading | undefined) {
    const project = (raw: unknown, held?: ComposedObject) => {
      const { found, privateFields, publicNames } = read(raw) ?? {};
      if (!found) return undefined;
      this.privateValues.note(raw, privateFields, publicNames);
      const { message, phase } = found.verdict;
      const verdict = {
        ...found.verdict,
        phase: cut(phase, MAX_PHASE),
        message: message && this.privateValues.redactorOf([found])(message),
      };
      return { ...found, verdict: withFirstFailure(verdict, held?.verdict) };
    };
    return { offHeap: true, project, reproject: project };
  }

  #readInstance(raw: unknown, defined: InstanceKind): Reading {
    const reading = defined.provider.readInstance(raw, defined);
    const { verdict, privateFields = specAndStatusOf(raw) } = reading;
    const instance = {
      ...boundedReferences(reading),
      composition: cut(reading.composition),
      declaration: declarationOf(raw, this.options.settings),
    };
    const found = {
      role: defined.role,
      ...this.#common(raw),
      verdict,
      instance,
    };
    return { found, privateFields };
  }

  #readPart(
    raw: unknown,
    group: string,
    hasStatus: boolean,
  ): Reading | undefined {
    const common = this.#common(raw);
    if (common.makers.length === 0) return undefined;
    const [managed] = ask(this.options, it => it.readManaged?.(raw));
    if (managed) {
      const {
        verdict,
        onDeletion,
        privateFields = specAndStatusOf(raw),
      } = managed;
      const name =
        managed.externalName && withoutCredentials(managed.externalName);
      const externalName = cut(name, MAX_EXTERNAL_NAME);
      return {
        found: {
          role: 'managed',
          ...common,
          verdict,
          externalName,
          onDeletion,
        },
        privateFields,
        publicNames: managed.publicNames,
      };
    }
    const [verdict = partVerdict(raw, hasStatus)] = ask(this.options, it =>
      it.verdictOf?.(raw),
    );
    return {
      found: { role: 'object', ...common, verdict },
      // Another operator's resource holds what a managed resource does.
      privateFields: isBuiltIn(group) ? [] : specAndStatusOf(raw),
    };
  }

  #common(raw: unknown) {
    return {
      apiVersion: stringAt(raw, 'apiVersion') ?? '',
      makers: makersOf(this.options, {
        labels: stringMapAt(raw, 'metadata', 'labels'),
        annotations: stringMapAt(raw, 'metadata', 'annotations'),
        controller: typedControllerOf(raw),
      }),
      ...identityOf(raw),
    };
  }
}
