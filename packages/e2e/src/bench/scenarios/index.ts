import type { Scenario } from '../Scenario';
import { burst } from './burst';
import { changeToCatalog } from './changeToCatalog';
import { clusters } from './clusters';
import { coldSync } from './coldSync';
import { idle } from './idle';
import { openPages } from './openPages';
import { pageSpeed } from './pageSpeed';
import { policyChurn } from './policyChurn';
import { relist } from './relist';
import { render } from './render';
import { restart } from './restart';

/** In the order in which they run. Those that need a quiet machine come before the shared Backstage. */
export const SCENARIOS: Scenario[] = [
  render,
  clusters,
  coldSync,
  changeToCatalog,
  burst,
  idle,
  restart,
  pageSpeed,
  openPages,
  relist,
  // Last, since it leaves its reports behind.
  policyChurn,
];
