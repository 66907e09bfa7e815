import { keepWatching, waitFor } from '@capstan-gitops/devcluster';
import { namespace } from '../../catalog/__testUtils__/manifests';
import { canary, configMap, imageOf, target } from './manifests';

const WATCHED = {
  Canary: '/apis/flagger.app/v1beta1/canaries',
  Deployment: '/apis/apps/v1/deployments',
  DaemonSet: '/apis/apps/v1/daemonsets',
  ReplicaSet: '/apis/apps/v1/replicasets',
  Event: '/api/v1/events',
  Ingress: '/apis/networking.k8s.io/v1/ingresses',
  VirtualService: '/apis/networking.istio.io/v1beta1/virtualservices',
};
const ROUTERS = ['Ingress', 'VirtualService'];

function isAtRest({ kind, metadata, spec, status = {} }) {
  const counts =
    kind === 'DaemonSet'
      ? ['currentNumberScheduled', 'updatedNumberScheduled', 'numberReady']
      : ['replicas', 'updatedReplicas', 'availableReplicas'];
  const wanted = spec.replicas ?? status.desiredNumberScheduled;
  return (
    (kind === 'ReplicaSet' ||
      status.observedGeneration === metadata.generation) &&
    counts.every(
      it =>
        (kind === 'ReplicaSet' && it === 'updatedReplicas') ||
        (status[it] ?? 0) === wanted,
    )
  );
}

/** The canary's share, as Flagger has told Istio or NGINX. */
function routedWeight(objects) {
  const route = objects
    .find(it => it.kind === 'VirtualService')
    ?.spec.http[0].route.find(it => it.destination.host === 'web-canary');
  const annotated = objects.find(it => it.metadata.name === 'web-canary')
    ?.metadata.annotations?.['nginx.ingress.kubernetes.io/canary-weight'];
  return route ? (route.weight ?? 0) : annotated && Number(annotated);
}

/** Follows all that the stories make, and tells each story of its Canary's changes. */
export function watchStage(admin, signal: AbortSignal) {
  const held = new Map();
  const listeners = new Map();
  for (const [kind, path] of Object.entries(WATCHED))
    keepWatching(admin, path, signal, (it, isGone) => {
      if (kind === 'Event' && it.involvedObject.kind !== 'Canary') return;
      if (isGone) held.delete(it.metadata.uid);
      else held.set(it.metadata.uid, it);
      if (kind === 'Canary' && it.metadata.name === 'web')
        listeners.get(it.metadata.namespace)?.(it);
    });

  function stateOf(space: string) {
    const all = [...held.values()].filter(
      it => it.metadata.namespace === space,
    );
    const ofKinds = (...kinds) => all.filter(it => kinds.includes(it.kind));
    const named = (name, ...kinds) =>
      ofKinds(...kinds).find(it => it.metadata.name === name);
    return {
      objects: all.filter(it => !ROUTERS.includes(it.kind)),
      routed: routedWeight(ofKinds(...ROUTERS)),
      canary: named('web', 'Canary'),
      target: named('web', 'Deployment', 'DaemonSet'),
      primary: named('web-primary', 'Deployment', 'DaemonSet'),
      events: ofKinds('Event'),
      isAtRest: ofKinds('Deployment', 'DaemonSet', 'ReplicaSet').every(
        isAtRest,
      ),
    };
  }
  return { admin, stateOf, listeners };
}

/** Plays a story in the namespace of its name, and calls `onMoment` in each that shows something. */
export async function play(stage, name: string, story, onMoment) {
  const { admin } = stage;
  const statuses = [];
  const opened = [];
  let tag = '1';
  stage.listeners.set(name, ({ spec, status }) => {
    const { conditions, lastTransitionTime, trackedConfigs, ...rest } =
      status ?? {};
    const isSuspended = spec.suspend;
    if (
      status &&
      JSON.stringify(rest) !== JSON.stringify(statuses.at(-1)?.status)
    )
      statuses.push({ status: rest, tag, opened: [...opened], isSuspended });
  });

  const object = canary(name, story.spec);
  async function act({ push, open, apply, patch, remove }) {
    const written = [];
    if (push) {
      tag = push;
      written.push(await admin.apply(target(name, push, story.target)));
    }
    if (open) {
      opened.push(open);
      await admin.apply(configMap(name, `web-${open}`));
    }
    if (apply) written.push(await admin.apply(apply(name)));
    if (patch) written.push(await admin.patch(object, patch));
    if (remove) await admin.delete(object);
    return written.filter(it => it.kind !== 'ConfigMap');
  }

  async function live(moment) {
    const written = await act(moment);
    const state = await waitFor(
      () => {
        const now = stage.stateOf(name);
        for (const { metadata } of written)
          expect(
            now.objects.find(it => it.metadata.uid === metadata.uid).metadata
              .generation,
          ).toBeGreaterThanOrEqual(metadata.generation);
        expect(now.canary.status).toMatchObject(moment.at ?? {});
        if (moment.event)
          expect(now.events.map(it => it.message).join()).toMatch(moment.event);
        if (moment.when) expect(moment.when(now)).toBeTruthy();
        if (!moment.isBusy) expect(now.isAtRest).toBe(true);
        // Flagger scales the target down just before it says so, on another watch.
        const { phase, canaryWeight } = now.canary.status;
        if (/^(Succeeded|Failed)$/.test(phase) && !canaryWeight)
          expect(
            now.target.status.numberReady ?? now.target.spec.replicas,
          ).toBe(0);
        expect(now.target.spec.template.spec.containers[0].image).toBe(
          imageOf(tag),
        );
        return now;
      },
      {
        description: `${name}: ${moment.name ?? JSON.stringify(moment.at)}`,
        timeoutMs: 240_000,
        intervalMs: 200,
      },
    );
    if (moment.shows) await onMoment(moment, state);
  }

  await admin.apply([
    namespace(name, { owner: 'retail' }),
    ...(story.objects?.(name) ?? []),
    target(name, tag, story.target),
  ]);
  await admin.apply(object);
  for (const moment of story.before ?? []) await live(moment);
  if (story.moments)
    await live({
      at: { phase: 'Initialized' },
      when: ({ target: { spec, status } }) =>
        (status.desiredNumberScheduled ?? spec.replicas) === 0,
    });
  for (const moment of story.moments ?? []) await live(moment);
  stage.listeners.delete(name);
  return statuses;
}
