import {
  type ControlPlane,
  type Crossplane,
  keepWatching,
  type KubeObject,
  waitFor,
} from '@capstan-gitops/devcluster';
import {
  objectsAfter,
  type Sighting,
  type TakenStep,
} from '../../records/__testUtils__/storyRecord';
import { outline } from './outline';
import { API, GROUP } from './sample';

export interface Lab extends Pick<ControlPlane, 'admin'> {
  crossplane?: Crossplane;
  /** The object of this key, as it was last seen. */
  seen(key: string): KubeObject;
}

export interface Step {
  name: string;
  act(lab: Lab): Promise<unknown>;
  /** The step is over once these keys' outlines match, or they are gone for `null`. */
  until: Record<string, RegExp | null>;
}

export const HOLD = 'lab.example.com/hold';
/** An instance of this name is not part of the story. */
export const PROBE = 'probe';
const NAMESPACES = ['shop', 'edge', 'vault'];

/** No status says that a controller has no more to do. */
const QUIET_MS = 1_500;

const inStory = ({ metadata }) => NAMESPACES.includes(metadata.namespace);
const all = () => true;

/** What is recorded of each collection. Secrets are not. */
const WATCHED: Record<string, (object) => boolean> = {
  '/api/v1/namespaces': it => NAMESPACES.includes(it.metadata.name),
  '/api/v1/configmaps': inStory,
  '/api/v1/services': inStory,
  '/api/v1/pods': inStory,
  '/api/v1/events': it =>
    it.type === 'Warning' &&
    (inStory(it) || it.metadata.namespace === 'default'),
  '/apis/apps/v1/deployments': inStory,
  '/apis/apps/v1/replicasets': inStory,
  '/apis/apiextensions.k8s.io/v1/customresourcedefinitions': it =>
    it.spec.group === GROUP,
  '/apis/apiextensions.crossplane.io/v1/compositeresourcedefinitions': all,
  '/apis/apiextensions.crossplane.io/v1/compositions': all,
  '/apis/pkg.crossplane.io/v1/providers': all,
  '/apis/pkg.crossplane.io/v1/providerrevisions': all,
  '/apis/pkg.crossplane.io/v1/functions': all,
  '/apis/nop.crossplane.io/v1alpha1/nopresources': all,
  '/apis/kro.run/v1alpha1/resourcegraphdefinitions': all,
  '/apis/rbac.authorization.k8s.io/v1/clusterroles': it =>
    it.metadata.name.startsWith('crossplane:') &&
    it.metadata.name.endsWith(':aggregate-to-view'),
};

/** `KIND NAME`. Crossplane makes up its parts' names, so they go by `ROOT/PART`. */
export function keyOf({ kind, metadata }: KubeObject): string {
  const { name, labels = {}, annotations = {} } = metadata;
  const root =
    labels['crossplane.io/claim-name'] ?? labels['crossplane.io/composite'];
  const part = annotations['crossplane.io/composition-resource-name'];
  if (!root || kind === 'ReplicaSet') return `${kind} ${name}`;
  return `${kind} ${root}${part ? `/${part}` : ''}`;
}

function trimmed({ metadata, ...object }): KubeObject {
  const { resourceVersion, managedFields, ...kept } = metadata;
  const text = JSON.stringify({ ...object, metadata: kept });
  return JSON.parse(text.replace(/\/[\w./-]*capstan-crossplane-\w+/g, '/run'));
}

/** Throws unless the objects are as the step is to leave them. */
export function expectEndOf(step: Step, objects: Record<string, KubeObject>) {
  const outlines = outline(objects);
  for (const [key, wanted] of Object.entries(step.until)) {
    const found = outlines[key];
    if (wanted ? !found?.match(wanted) : key in outlines)
      throw new Error(`${key} is ${found}, and not ${wanted}`);
  }
}

/** Watches a cluster, and gives a function that takes one step and says what it changed. */
export function watchStory(
  { admin, name: cluster }: ControlPlane,
  crossplane: Crossplane | undefined,
  signal: AbortSignal,
) {
  const events: { object; isDeleted: boolean }[] = [];
  const taken: Sighting[] = [];
  let lastEventAt = 0;
  const paths = new Set<string>();
  const warnings = new Set<string>();

  /** A warning that only repeats itself is recorded once. */
  function isNews({ kind, involvedObject, message }) {
    const said = `${involvedObject?.uid} ${message}`;
    return kind !== 'Event' || (!warnings.has(said) && warnings.add(said));
  }

  function watch(path: string, isWanted: (object) => boolean) {
    if (paths.has(path)) return;
    paths.add(path);
    keepWatching<any>(admin, path, signal, (object, isDeleted) => {
      if (!isWanted(object) || !isNews(object)) return;
      events.push({ object, isDeleted });
      lastEventAt = Date.now();
      if (object.status?.storedVersions && conditionsSay(object, 'Established'))
        watch(
          `/apis/${API}/${object.spec.names.plural}`,
          it => it.metadata.name !== PROBE,
        );
    });
  }
  for (const [path, isWanted] of Object.entries(WATCHED)) watch(path, isWanted);

  /** Each kind has a watch of its own. Versions put the events back in order. */
  const sightings = (): Sighting[] =>
    events
      .toSorted(
        (a, b) =>
          a.object.metadata.resourceVersion - b.object.metadata.resourceVersion,
      )
      .map(({ object, isDeleted }) => ({
        key: keyOf(object),
        cluster,
        object: isDeleted ? undefined : trimmed(object),
      }));
  const present = () => objectsAfter([...taken, ...sightings()]);

  return async (step: Step): Promise<TakenStep> => {
    await step.act({ admin, crossplane, seen: key => present()[key] });
    const actedAt = Date.now();
    await waitFor(
      () => {
        expectEndOf(step, present());
        if (Date.now() - Math.max(lastEventAt, actedAt) < QUIET_MS)
          throw new Error('The controllers are still at work');
      },
      // Crossplane waits two minutes for a function, and retries after up to one more.
      { description: `the end of "${step.name}"`, timeoutMs: 300_000 },
    );
    const changes = sightings();
    events.length = 0;
    taken.push(...changes);
    return { name: step.name, sightings: changes };
  };
}

function conditionsSay({ status }, type: string) {
  return status.conditions?.some(
    it => it.type === type && it.status === 'True',
  );
}
