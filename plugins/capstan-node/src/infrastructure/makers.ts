import { shortened, type Workload } from '@capstan-gitops/core';
import type {
  CompositionProvider,
  Maker,
  PartMarks,
} from '../extensions/compositionProviders';
import type { ProviderErrors } from '../graph/ProviderErrors';
import { MAX_NAME } from './references';

export interface Providers {
  providers: readonly CompositionProvider[];
  errors: ProviderErrors;
}

export const cut = (text: string | undefined, length = MAX_NAME) =>
  text && shortened(text, length);

/** The answers of the providers that have one, and do not throw. */
export function ask<R>(
  { providers, errors }: Providers,
  question: (provider: CompositionProvider) => R | undefined,
): R[] {
  return providers.flatMap(it => errors.attempt(it, () => question(it)) ?? []);
}

export const makersOf = (providers: Providers, marks: PartMarks): Maker[] =>
  ask(providers, it => it.makerOf(marks)).map(it => ({
    uid: shortened(it.uid, MAX_NAME),
    group: cut(it.group),
    kind: cut(it.kind),
    partName: cut(it.partName),
  }));

export const makersOfWorkload = (
  providers: Providers,
  { declaration: { labels }, controller }: Workload,
) => makersOf(providers, { labels, annotations: {}, controller });
