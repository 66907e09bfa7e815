import type { OperatorPackage } from '@capstan-gitops/backstage-plugin-capstan-common';

export const METHODS: Record<OperatorPackage['method'], string> = {
  olm: 'OLM',
  'olm-v1': 'OLM v1',
  composition: 'Package',
  plain: 'Helm or manifests',
  unknown: 'Only CRDs found',
};

/** Tells whether some texts hold every word of a search, in any letter case. */
export function matcher(search: string) {
  const words = search.toLocaleLowerCase('en-US').split(/\s+/);
  return (...texts: (string | undefined)[]) => {
    const text = texts.join(' ').toLocaleLowerCase('en-US');
    return words.every(word => text.includes(word));
  };
}
