import type { Definition } from './katalog/definition';
import type { KatalogProblem } from './model';

/** One entry of a Katalog's `spec.crds`. */
export interface Target {
  /** `serve.target`, else the kind in lower case. */
  name: string;
  /** `serve.enabled`. An entry without a form still has rules and children. */
  served: boolean;
  file: string;
  /** Such as `spec.crds.shop`. */
  key: string;
  line?: number;
  group: string;
  version: string;
  apiVersion: string;
  kind: string;
  plural: string;
  namespaced: boolean;
  /** False for a form of another source, whose resources `capstan render` knows nothing of. */
  isFromKatalog: boolean;
  /** Whether a result can change with the time alone. */
  usesClock: boolean;
  /** Whether a rule or condition needs the kind's other instances. */
  usesInstances: boolean;
  /** Internal to this package's functions. It is not JSON. */
  definition: Definition;
}

export interface Katalog {
  /** Empty if there are errors. */
  targets: Target[];
  errors: KatalogProblem[];
  warnings: KatalogProblem[];
}
