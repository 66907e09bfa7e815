import type { OptionTable, Values } from '../options';

export const KATALOG_OPTIONS = {
  katalog: {
    type: 'array',
    value: 'PATH',
    title: 'Katalogs',
    help: "A Katalog file or a folder of them, whose resources are expanded into their children. By its path from the source, or from the repository's root if it starts with /",
  },
  unexpanded: {
    type: 'array',
    value: 'KIND.GROUP',
    title: 'Unexpanded kinds',
    help: 'A kind that needs no Katalog here, as an operator in the cluster makes its children',
  },
  'children-only': {
    type: 'boolean',
    title: 'Children only',
    help: 'Leave out the resources that a Katalog expands, for a cluster without their CRD',
  },
} as const satisfies OptionTable;

export type KatalogOptions = Values<typeof KATALOG_OPTIONS>;
