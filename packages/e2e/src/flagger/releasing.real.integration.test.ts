import {
  describeWithPrograms,
  FLAGGER_PROGRAMS,
  installStandInCrds,
  startControlPlane,
  startFlagger,
  startPodStandIn,
  waitFor,
} from '@capstan-gitops/devcluster';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { standIns } from '../routes/__testUtils__/standIns';
import { SECRET } from './__testUtils__/manifests';
import { play, watchStage } from './__testUtils__/play';
import { writeRecord } from './__testUtils__/record';
import { MOMENTS, STORIES } from './__testUtils__/stories';
import { summaryOf } from './__testUtils__/summary';

const ISTIO_KINDS = ['VirtualService', 'DestinationRule'].map(kind => ({
  apiVersion: 'networking.istio.io/v1beta1',
  kind,
  plural: `${kind.toLowerCase()}s`,
}));

/** Less than Flagger's interval, so that the story does not move on meanwhile. */
const CATCH_UP_MS = 4000;

describeWithPrograms(FLAGGER_PROGRAMS, 'the real Flagger', () => {
  const stopping = new AbortController();
  const parts = [];
  afterAll(async () => {
    stopping.abort();
    await Promise.all(parts.map(it => it.stop()));
  });

  const stack = catalogStack({
    clusters: ['staging'],
    on: {
      ...standIns,
      startCluster: options =>
        startControlPlane({ ...options, controllerManager: true }),
    },
  });

  const seen = new Map();
  const failures = [];

  async function playOne(stage, story: string) {
    const lines = [];
    async function onMoment({ name, shows }, { objects, routed }) {
      lines.push({ story, moment: name, routed, objects });
      const look = async () => {
        const { placements } = await stack.deployments(story);
        seen.set(`${story}: ${name}`, { placements, routed });
        expect(summaryOf(placements[0])).toMatchObject(shows);
      };
      // The moment's own test reports a mismatch, and the story goes on.
      const patience = { timeoutMs: CATCH_UP_MS, intervalMs: 500 };
      await waitFor(look, patience).catch(() => {});
    }
    const statuses = await play(stage, story, STORIES[story], onMoment).catch(
      error => failures.push(error.message),
    );
    return [...lines, { story, statuses }];
  }

  // Capstan is running already, so it also has to notice that Flagger is installed.
  beforeAll(async () => {
    const cluster = stack.clusters.staging;
    await installStandInCrds(cluster, ISTIO_KINDS);
    parts.push(await startPodStandIn(cluster));
    parts.push(await startFlagger(cluster));
    const stage = watchStage(cluster.admin, stopping.signal);
    const lines = await Promise.all(
      Object.keys(STORIES).map(story => playOne(stage, story)),
    );
    if (process.env.CAPSTAN_RECORD === '1') writeRecord(lines.flat());
  }, 600_000);

  it('goes through every story', () => expect(failures).toEqual([]));

  it.each(MOMENTS)('$story: $name', ({ story, name, shows, routed }) => {
    const { placements, ...rest } = seen.get(`${story}: ${name}`);
    expect(placements.map(summaryOf)).toMatchObject([shows]);
    expect(rest).toMatchObject(routed === undefined ? {} : { routed });
    expect(JSON.stringify(placements)).not.toContain(SECRET);
  });
});
