import { withoutUndefined } from '../../kubernetes';
import {
  SINGLE_FIELDS,
  type Declaration,
  type Delivered,
  type Origins,
  type Traits,
} from '../model';
import type { AdoptionSettings } from '../settings';
import type { AnnotationReader } from './AnnotationReader';
import { readTraits } from './farm';
import { readLabels } from './labels';
import type { Inheritance } from './readNamespace';

/** What the annotations and labels of a workload, and of what delivers it, say of its component. */
export function readOwnTraits(
  [farm, delivered]: AnnotationReader[],
  { labels, podLabels, madeBy }: Declaration,
  delivery: Delivered | undefined,
  inheritance: Inheritance,
  labelKeys: AdoptionSettings['labels'] | undefined,
): { own: Traits; origins: Origins } {
  const written = withoutUndefined(readTraits(farm));
  const passedOn: Traits = withoutUndefined(
    madeBy?.traits ?? (delivered ? readTraits(delivered) : {}),
  );
  if (madeBy && farm.has('component')) delete passedOn.catalogUrl;
  const own = { ...passedOn, ...written };
  const origins: Origins = {};
  for (const field of SINGLE_FIELDS) {
    if (passedOn[field] && !written[field]) origins[field] = { on: 'delivery' };
    else if (!own[field] && inheritance.origins[field])
      origins[field] = inheritance.origins[field];
  }
  if (madeBy?.ownerLabel && !written.owner)
    origins.owner = { on: 'delivery', label: madeBy.ownerLabel };
  if (inheritance.origins.owner) origins.tenant = inheritance.origins.owner;
  if (!labelKeys) return { own, origins };

  // Any annotation beats any label.
  const annotated = { ...inheritance.traits, ...own };
  for (const field of SINGLE_FIELDS)
    if (origins[field]?.label) delete annotated[field];
  const labelled = readLabels(
    [
      ['workload', { ...podLabels, ...labels }],
      ['delivery', delivery?.labels],
    ],
    labelKeys,
    annotated,
  );
  return {
    own: { ...own, ...labelled.traits },
    origins: { ...origins, ...labelled.origins },
  };
}
