import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { Workload } from '@capstan-gitops/core';
import type { ProviderWorkload } from '../extensions/provider';

/** @public */
export function toProviderWorkload(
  ref: Required<ObjectRef>,
  {
    uid,
    declaration: { labels, annotations },
    status,
    template,
    controller,
  }: Workload,
): ProviderWorkload {
  const templateWrittenAt = template?.writers.at(0)?.at;
  return {
    ...ref,
    uid,
    labels,
    annotations,
    status,
    templateWrittenAt,
    controller,
  };
}
