import type { Scenario } from '../Scenario';
import { backlog } from './backlog';
import { burst } from './burst';
import { changeToCatalog } from './changeToCatalog';
import { clusters } from './clusters';
import { coldSync } from './coldSync';
import { diagnosis } from './diagnosis';
import { hangingFiles } from './hangingFiles';
import { heapLimit } from './heapLimit';
import { history } from './history';
import { idle } from './idle';
import { largeFleet } from './largeFleet';
import { liveHeap } from './liveHeap';
import { openPages } from './openPages';
import { ownerChange } from './ownerChange';
import { pageSpeed } from './pageSpeed';
import { policyChurn } from './policyChurn';
import { providerKinds } from './providerKinds';
import { relist } from './relist';
import { render } from './render';
import { restart } from './restart';
import { unknownOwners } from './unknownOwners';
import { wideSelector } from './wideSelector';

/** In the order in which they run. Those that need a quiet machine come before the shared Backstage. */
export const SCENARIOS: Scenario[] = [
  render,
  clusters,
  unknownOwners,
  ownerChange,
  hangingFiles,
  wideSelector,
  history,
  largeFleet,
  diagnosis,
  providerKinds,
  coldSync,
  heapLimit,
  changeToCatalog,
  burst,
  idle,
  restart,
  liveHeap,
  backlog,
  pageSpeed,
  openPages,
  relist,
  // Last, since it leaves its reports behind.
  policyChurn,
];
