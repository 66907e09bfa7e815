import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { StringMap } from '../../kubernetes';
import type { TeraSkySettings } from '../../workloads/settings';
import type { OperatorSettings } from '../settings';

/** A kind that a definition adds. */
export interface KnownKind {
  group: string;
  kind: string;
  /** The served versions, the stored one first. */
  versions: string[];
  /** Absent while the definition has made no CRD, and does not say. */
  plural?: string;
}

/**
 * The slow facts of one definition, such as an XRD, in one cluster. It is
 * stored, so a change of its shape needs a migration.
 */
export interface KnownDefinition {
  object: Required<ObjectRef>;
  /** The id of its composition provider. */
  provider: string;
  /** A claim comes before its composite. */
  kinds: KnownKind[];
  annotations: StringMap;
  /** By the name of each CRD that it has made: a text that changes when the schemas may have. */
  crds: StringMap;
  /** Set for a new one whose CRD is about to come, and will give its API a name. */
  awaitsCrd?: true;
}

/** Everything in the configuration that decides what definitions become. */
export interface DefinitionSettings {
  operators: OperatorSettings;
  workloads: {
    annotationPrefix: string;
    terasky: TeraSkySettings & { ingestAPIsAsCRDs: boolean };
  };
}
