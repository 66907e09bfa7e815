import type {
  DeliveryLink,
  DeliveryStatus,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  shortened,
  type DeliveryFailure,
  type DeliveryReading,
  type ObjectReader,
  type ProviderWorkload,
} from '../../extensions/providerApi';
import type { Stage } from './chain';
import { mayQuote, rootDependencyOf } from './dependencies';
import { fetchedBy, runningSources } from './deployedSources';
import { failureOf } from './failure';
import { isSameObject, messageFor } from './mentions';
import type { Deliverer, Reference, Source, State } from './model';
import { isSameRevision } from './revisions';
import { stoppagesOf } from './stoppages';

type Words = Pick<DeliveryStatus, 'health' | 'phase' | 'message'>;
type Outcome = Words & {
  since?: string;
  failure?: DeliveryFailure;
  /** The source or dependency that causes the failure. */
  blocker?: Reference;
};

/** What one workload's team is told of a state. */
type Teller = (state: State) => Words;

const MAX_MESSAGE_LENGTH = 1000;

const nameOf = ({ kind, namespace, name }: Reference) =>
  `${kind} ${namespace}/${name}`;

const sentence = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);

function phaseOf({ health, reason, isRolledBack, isStalled }: State): string {
  if (health === 'healthy') return 'Ready';
  if (health === 'paused') return 'Suspended';
  if (health === 'progressing')
    return reason === 'DependencyNotReady' ? 'Waiting' : 'Reconciling';
  if (isRolledBack) return 'Rolled back';
  return isStalled ? 'Stalled' : 'Failed';
}

function tellerFor(workload: ProviderWorkload, stages: Stage[]): Teller {
  const known = stages.flatMap(({ object, sources }) => [
    object,
    ...sources.map(it => it.ref),
  ]);
  const mayName = (object: Reference) =>
    object.namespace === workload.namespace ||
    known.some(it => isSameObject(it, object));
  // An object in the team's own namespace is theirs, wherever it deploys to.
  const ownStates = stages
    .filter(it => it.cluster === workload.cluster)
    .flatMap(it =>
      it.object.namespace === workload.namespace ? it.object.state : [],
    );
  return state => {
    const isOwn = ownStates.includes(state);
    const [cause, remedy] = [state.message, state.remedy].map(message => {
      const told = isOwn ? message : messageFor({ ...state, message }, mayName);
      return told && shortened(told, MAX_MESSAGE_LENGTH);
    });
    const stall = state.isStalled && 'Flux has stopped trying';
    const parts = [cause, remedy, stall].flatMap(it => it || []);
    return {
      health: state.health,
      phase: phaseOf(state),
      message: parts.length > 1 ? parts.map(sentence).join(' ') : parts[0],
    };
  };
}

/** Whether the source has something that the object has yet to apply. */
function isBehind({ object, sources: [link] }: Stage): boolean {
  if (!object.isSpecApplied) return true;
  const fetched = link?.source?.artifact?.revision;
  if (object.kind === 'Kustomization')
    return !isSameRevision(object.lastAppliedRevision, fetched);
  const [latest] = object.releases;
  return (
    latest?.status !== 'deployed' ||
    !isSameRevision(latest.ociDigest ?? latest.chartVersion, fetched)
  );
}

function blockedBy(blocker: Reference, message: string, since?: string) {
  const failure: DeliveryFailure = {
    stage: 'blocked',
    blockedBy: `the ${nameOf(blocker)}`,
    message,
    since,
  };
  return failure;
}

/** The source at the root of a failure: a HelmChart fails when its repository does. */
const failingSourceOf = ({ sources }: Stage): Source | undefined =>
  sources.findLast(it => it.source?.state.health === 'degraded')?.source;

function waitingOutcome(
  stage: Stage,
  workload: ProviderWorkload,
  tell: Teller,
  objects: Pick<ObjectReader, 'get'>,
): Outcome {
  const own = tell(stage.object.state);
  const root = rootDependencyOf(stage, objects);
  // It only looked while the dependency was in a routine run.
  if (root?.state.health === 'healthy' && !isBehind(stage))
    return tell({ health: 'healthy' });
  // Anyone can depend on another team's object. Flux then says only that it is not ready.
  const isBeside = root?.namespace === stage.object.namespace;
  if (!isBeside || root?.state.health !== 'degraded') return own;
  const cause = mayQuote(root, stage.object, workload)
    ? (tell(root.state).message ?? '')
    : 'Its own status says why.';
  return {
    ...own,
    message: `It waits for the ${nameOf(root)}, which fails: ${cause}`,
    blocker: root,
    failure: isBehind(stage)
      ? blockedBy(root, cause, root.state.since)
      : undefined,
  };
}

/** With these, an object fails only because its source does. */
const FOR_WANT_OF_A_SOURCE = ['ArtifactFailed', 'SourceNotReady'];

function outcomeOf(
  stage: Stage,
  workload: ProviderWorkload,
  tell: Teller,
  objects: Pick<ObjectReader, 'get'>,
): Outcome {
  const { state } = stage.object;
  const own = tell(state);
  if (state.health === 'paused') return own;
  const source = failingSourceOf(stage);
  const failsItself =
    state.health === 'degraded' &&
    !(source && FOR_WANT_OF_A_SOURCE.includes(state.cause ?? ''));
  if (failsItself) {
    const failure = failureOf(stage.object, workload, own.message ?? '');
    return { ...own, since: state.since, failure };
  }
  // A failing source keeps its last artifact, so Flux goes on calling its consumers ready.
  if (source) {
    const { since } = source.state;
    const cause = tell(source.state).message ?? '';
    return {
      health: 'degraded',
      phase: 'Source failing',
      message: `The ${nameOf(source)} fetches nothing new: ${cause}`,
      since,
      blocker: source,
      failure: blockedBy(source, cause, since),
    };
  }
  if (state.reason === 'DependencyNotReady')
    return waitingOutcome(stage, workload, tell, objects);
  const suspended = stage.sources.find(it => it.source?.isSuspended);
  if (!suspended || own.message) return own;
  const message = `The ${nameOf(suspended.ref)} is suspended, and fetches nothing new.`;
  return { ...own, message };
}

function sourceLinksOf({ cluster, sources }: Stage, tell: Teller) {
  return sources.map(({ ref, source }, index): DeliveryLink => {
    const link = { role: 'source' as const, ...ref, cluster };
    if (!source)
      return {
        ...link,
        health: 'unknown',
        message: 'It was not found in the namespaces that Capstan watches.',
      };
    const fetched = fetchedBy(source, sources[index + 1]?.source);
    return { ...link, ...tell(source.state), source: fetched };
  });
}

function parentLinkOf(
  stage: Stage,
  workload: ProviderWorkload,
  tell: Teller,
  objects: Pick<ObjectReader, 'get'>,
): DeliveryLink {
  const { cluster, object, sources } = stage;
  const { kind, namespace, name, state } = object;
  const { health, phase, message } =
    state.reason === 'DependencyNotReady'
      ? waitingOutcome(stage, workload, tell, objects)
      : tell(state);
  const [source] = runningSources(object, sources);
  const ref = { kind, namespace, name, cluster };
  return { role: 'parent', ...ref, health, phase, message, source };
}

/** How a workload's delivery is going. `stages` starts with the object that delivers it. */
export function describeDelivery(
  workload: ProviderWorkload,
  stages: Stage[],
  objects: Pick<ObjectReader, 'get'>,
): Pick<DeliveryReading<Deliverer>, 'status' | 'failure' | 'stoppages'> {
  const [stage, ...parents] = stages;
  const { object, sources } = stage;
  const tell = tellerFor(workload, stages);
  const {
    since,
    failure,
    blocker: _,
    ...words
  } = outcomeOf(stage, workload, tell, objects);
  const { health, message } = words;
  return {
    status: {
      ...words,
      sources: runningSources(object, sources, workload.labels),
      chain: [
        ...sourceLinksOf(stage, tell),
        ...parents.flatMap(it => [
          parentLinkOf(it, workload, tell, objects),
          ...sourceLinksOf(it, tell),
        ]),
      ],
      deployedAt:
        object.kind === 'Kustomization'
          ? object.deployedAt
          : object.releases.find(it => it.status === 'deployed')?.deployedAt,
      error:
        health === 'degraded' && message ? { message, at: since } : undefined,
    },
    failure,
    stoppages: stoppagesOf(workload, stages, (at, applied) =>
      outcomeOf(at, applied, tell, objects),
    ),
  };
}
