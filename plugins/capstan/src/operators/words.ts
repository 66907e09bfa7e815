import type { OperatorPackage } from '@capstan-gitops/backstage-plugin-capstan-common';

export const METHODS: Record<OperatorPackage['method'], string> = {
  olm: 'OLM',
  'olm-v1': 'OLM v1',
  plain: 'Helm or manifests',
  unknown: 'Only CRDs found',
};
