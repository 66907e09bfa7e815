import { isCurrent } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  getOrCreate,
  isSameJson,
  type CompositionTemplate,
} from '@capstan-gitops/core';
import type { CompositionProvider } from '../extensions/compositionProviders';
import type { InstanceKind } from '../infrastructure/types';
import type { MirroredKind, MirrorService } from '../mirror/types';

/** Which functions each composition runs. Only the TeraSky mode asks, so only it pays for the watch. */
export class CompositionFunctions {
  readonly #kinds = new Map<
    CompositionProvider,
    MirroredKind<CompositionTemplate>[]
  >();

  constructor(
    private readonly mirror: MirrorService,
    private readonly onChange: (cluster: string, composition: string) => void,
  ) {}

  follow(provider: CompositionProvider): void {
    getOrCreate(this.#kinds, provider, () =>
      (provider.packageKinds?.compositions ?? []).map(spec => {
        const kind = this.mirror.watch({ ...spec, discretionary: true });
        kind.subscribe(({ cluster, before, after }) => {
          if (!isSameJson(before?.packages, after?.packages))
            this.onChange(cluster, (after ?? before)!.name);
        });
        return kind;
      }),
    );
  }

  isListing(cluster: string): boolean {
    const kinds = [...this.#kinds.values()].flat();
    return kinds.some(it => it.sourceOf(cluster, '')?.connecting);
  }

  /** Nothing while that cannot be read. */
  of({ provider, cluster }: InstanceKind, composition?: string) {
    if (!composition) return [];
    const kinds = this.#kinds.get(provider) ?? [];
    const found = kinds.flatMap(it => it.get(cluster, '', composition) ?? []);
    const isKnown =
      found.length > 0 ||
      kinds
        .map(it => it.sourceOf(cluster, ''))
        .every(it => it && isCurrent(it));
    const names = found.flatMap(it => it.packages.map(({ name }) => name));
    return isKnown ? [...new Set(names)] : undefined;
  }
}
