import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { namespaceKey, objectKey, SetMap } from '@capstan-gitops/core';
import type { InfrastructureIndexService } from '../infrastructure/InfrastructureIndexService';
import type { Composed } from '../infrastructure/types';

/** A workload that says that something has made it. */
export interface MarkedWorkload {
  object: ObjectRef;
  createdAt: string;
  /** The uids of its makers, by its own account. */
  marks: string[];
  /** The component that it names itself. */
  named?: string;
}

interface MarkedInstance {
  object: Required<ObjectRef>;
  /** The same uids, and the key of its claim. */
  marks: string[];
}

/** Only one side has spoken for these, so they may be no parts of the instance. */
export const marksOf = ({ object: { cluster }, found }: Composed): string[] => [
  ...found.makers.flatMap(it => (it.uid === found.uid ? [] : it.uid)),
  ...(found.instance?.claim
    ? [objectKey({ ...found.instance.claim, cluster })]
    : []),
];

const addressesOf = ({ object, found }: Composed) => [
  found.uid,
  objectKey(object),
];

/** Values by object, and by each of their marks and their namespace. */
class Marked<T extends { object: ObjectRef; marks: string[] }> {
  readonly #byKey = new Map<string, T>();
  readonly #byMark = new SetMap<T>();

  get isEmpty(): boolean {
    return this.#byKey.size === 0;
  }

  get(object: ObjectRef): T | undefined {
    return this.isEmpty ? undefined : this.#byKey.get(objectKey(object));
  }

  set(object: ObjectRef, value: T | undefined): void {
    const before = this.get(object);
    if (!before && !value) return;
    const keysOf = (it: T) => [...it.marks, namespaceKey(object)];
    if (before)
      for (const it of keysOf(before)) this.#byMark.delete(it, before);
    if (value) for (const it of keysOf(value)) this.#byMark.add(it, value);
    if (value) this.#byKey.set(objectKey(object), value);
    else this.#byKey.delete(objectKey(object));
  }

  under(marks: string[]): T[] {
    return marks.flatMap(it => [...this.#byMark.values(it)]);
  }
}

/** Finds the workloads and instances that an instance has made. */
export class Lineage {
  readonly workloads = new Marked<MarkedWorkload>();
  readonly instances = new Marked<MarkedInstance>();

  constructor(private readonly infrastructure: InfrastructureIndexService) {}

  /** Whether both sides say that the one has made the other. */
  hasMade(maker: Composed, part: Composed | undefined): part is Composed {
    const parent = part && this.infrastructure.parentOf(part);
    return parent?.found.uid === maker.found.uid;
  }

  /**
   * An instance, and those nested in it at any depth.
   *
   * @param isIncluded - False leaves out an instance, with all that is below it.
   */
  withNested(
    root: Composed,
    isIncluded: (nested: Composed) => boolean = () => true,
  ): Composed[] {
    const all = new Map([[root.found.uid, root]]);
    for (const parent of all.values())
      for (const { object } of this.instances.under(addressesOf(parent))) {
        const nested = this.infrastructure.get(object);
        if (this.hasMade(parent, nested) && isIncluded(nested))
          all.set(nested.found.uid, nested);
      }
    return [...all.values()];
  }

  /** What names an instance as its maker, whether or not the instance agrees. */
  claimantsOf(maker: Composed) {
    return {
      workloads: this.workloads.under([maker.found.uid]),
      instances: this.instances.under(addressesOf(maker)),
    };
  }
}
