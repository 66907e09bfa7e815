import {
  cleanUp,
  type ControlPlane,
  type Crossplane,
  CROSSPLANE_1_PROGRAMS,
  CROSSPLANE_PROGRAMS,
  describeWithPrograms,
  KRO_PROGRAMS,
  NOP_PROVIDER_PROGRAMS,
  startControlPlane,
  startCrossplane,
  startKro,
  startNopProvider,
  startPodStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import {
  objectsAt,
  type TakenStep,
  writeSteps,
} from '../records/__testUtils__/storyRecord';
import {
  recordOf,
  recordPath,
  STORIES,
  type Story,
} from './__testUtils__/records';
import { API } from './__testUtils__/sample';
import { watchStory } from './__testUtils__/story';

const stops: (() => unknown)[] = [];
afterEach(() => cleanUp(stops, console.error));

async function started<T extends { stop(): unknown }>(starting: Promise<T>) {
  const part = await starting;
  stops.push(part.stop);
  return part;
}

async function startCluster() {
  const cluster = await started(
    startControlPlane({ name: 'staging', controllerManager: true }),
  );
  await started(startPodStandIn(cluster));
  return cluster;
}

const crdsAtEnd = (steps: TakenStep[]) =>
  Object.entries(objectsAt(steps, steps.at(-1).name))
    .filter(([, it]) => it.kind === 'CustomResourceDefinition')
    .map(([key, it]) => [key, it.spec])
    .sort();

/** Each step fails unless the controllers reach the state that it names. */
async function expectStory(
  story: Story,
  cluster: ControlPlane,
  tool?: Crossplane,
) {
  const watching = new AbortController();
  stops.push(() => watching.abort());
  const take = watchStory(cluster, tool, watching.signal);
  const seen: TakenStep[] = [];
  for (const step of STORIES[story]) seen.push(await take(step));
  if (process.env.CAPSTAN_RECORD) writeSteps(recordPath(story), seen);
  expect(crdsAtEnd(seen)).toEqual(crdsAtEnd(recordOf(story)));
}

describeWithPrograms(KRO_PROGRAMS, 'kro', () => {
  it('does what is on record', async () => {
    const cluster = await startCluster();
    await started(startKro(cluster));
    await expectStory('kro', cluster);
  }, 600_000);
});

for (const [major, programs] of [
  [1, CROSSPLANE_1_PROGRAMS],
  [2, CROSSPLANE_PROGRAMS],
] as const) {
  const needed = [...new Set([...programs, ...NOP_PROVIDER_PROGRAMS])];
  describeWithPrograms(needed, `Crossplane ${major}`, () => {
    it('does what is on record, and lets Capstan read its kinds', async () => {
      const cluster = await startCluster();
      const { token } = await cluster.capstanToken();
      const crossplane = await started(startCrossplane(cluster, { major }));
      await started(startNopProvider(cluster, crossplane));
      await expectStory(`crossplane${major}`, cluster, crossplane);

      const list = (path: string) =>
        cluster.admin.request('GET', path, { token });
      for (const path of [
        `/apis/${API}/databases`,
        `/apis/${API}/xbackups`,
        '/apis/nop.crossplane.io/v1alpha1/nopresources',
      ])
        await waitFor(() => list(path));
      await expect(list('/api/v1/secrets')).rejects.toThrow('403');
    }, 900_000);
  });
}
