import type { MirrorService } from '../mirror/types';
import type { Projections } from './projections';
import type { ServedKinds } from './ServedKinds';
import type { ObjectListener } from './WatchedKind';

/** What the watches of one cluster's instances and parts share. */
export interface WatchContext {
  cluster: string;
  mirror: MirrorService;
  served: ServedKinds;
  projections: Projections;
  onObject: ObjectListener;
}
