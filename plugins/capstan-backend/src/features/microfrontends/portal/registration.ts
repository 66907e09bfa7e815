import {
  isCurrent,
  stalenessOf,
  type Registration,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  Evaluated,
  PolyfeaKindName,
  PolyfeaObject,
  Status,
} from '@capstan-gitops/core/microfrontends';
import { safeAddress, safeMessage } from './credentials';

function stateOf({
  reported,
  generation,
}: PolyfeaObject): Registration['clusterStatus'] {
  if (!reported?.phase) return 'missing';
  return reported.observedGeneration === generation ? 'current' : 'behind';
}

/** The cluster's status while it is current, and otherwise Capstan's. */
export function shownStatus({ object, status }: Evaluated): Status {
  const { reported } = object;
  return reported?.phase && stateOf(object) === 'current'
    ? { ...reported, phase: reported.phase }
    : status;
}

const countsOf = (status: Status) =>
  `${status.acceptedMicroFrontends ?? 0} accepted and ${status.rejectedMicroFrontends ?? 0} rejected`;
const urlOf = (status: Status) => status.resolvedServiceURL?.replace(/\/$/, '');

function disagreementsOf(own: Status, held: Status): string[] {
  const found: string[] = [];
  if (own.phase !== held.phase) {
    // Ready only echoes the condition that has the cause.
    const cause = own.conditions
      .filter(({ status }) => status !== 'True')
      .find((it, _, all) => it.reason !== 'Reconciling' || all.length === 1);
    const why = cause ? `: ${safeMessage(cause.message)}` : '';
    found.push(`It finds the phase ${own.phase}, not ${held.phase}${why}.`);
  }
  const url = urlOf(own);
  if (url && held.resolvedServiceURL && url !== urlOf(held))
    found.push(`It resolves the URL to ${safeAddress(url)}.`);
  if (countsOf(own) !== countsOf(held))
    found.push(`It counts ${countsOf(own)}, not ${countsOf(held)}.`);
  return found;
}

export function registrationOf(
  kind: PolyfeaKindName,
  evaluated: Evaluated,
  { name: cluster, sources }: { name: string; sources: SourceState[] },
): Registration {
  const { object, status: own } = evaluated;
  const { namespace, name, generation, reported } = object;
  const shown = shownStatus(evaluated);
  const clusterStatus = stateOf(object);
  const covering = sources.filter(
    it => it.kind === kind && (it.namespace ?? namespace) === namespace,
  );
  // No disagreement is reported if the evaluation rests on something that could not be read.
  const isSure =
    sources.every(isCurrent) &&
    own.conditions.every(({ status }) => status !== 'Unknown');
  return {
    cluster,
    namespace,
    kind,
    name,
    clusterStatus,
    phase: shown.phase,
    conditions: shown.conditions.map(({ observedGeneration: _, ...it }) => ({
      ...it,
      message: safeMessage(it.message),
    })),
    generation,
    observedGeneration: reported?.observedGeneration,
    outdatedPhase: clusterStatus === 'behind' ? reported?.phase : undefined,
    disagreements: isSure ? disagreementsOf(own, shown) : [],
    faults: object.faults.map(safeMessage),
    stale: stalenessOf(covering),
  };
}
