import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  ActionTarget,
  DeliveringObject,
  Provider,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import type { KindSpec } from '@capstan-gitops/core';
import type { ProviderHost } from './ProviderHost';

/** The object behind a placement's `rollout` or `delivery`, to which that part's actions go. */
export interface ActionSubject {
  part: 'rollout' | 'delivery';
  host: ProviderHost<Provider<DeliveringObject>>;
  kind: KindSpec;
  source: SourceState | undefined;
  target: ActionTarget<DeliveringObject>;
}
