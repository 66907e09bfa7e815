import { ConfigReader } from '@backstage/config';
import { readCapstanConfig } from './readCapstanConfig';

const PAIR = { namespace: 'fleet', secretName: 'prod', cluster: 'production' };
const read = (...hubs) =>
  readCapstanConfig(
    new ConfigReader({ capstan: { rollouts: { flux: { hubs } } } }),
  ).rollouts.flux;
const hub = (...destinations) => ({ cluster: 'hub', destinations });

it('takes one Secret with a kubeconfig for each of several clusters', () => {
  const hubs = [hub(PAIR, { ...PAIR, key: 'edge', cluster: 'edge' })];
  expect(read(...hubs)).toEqual({ enabled: true, hubs });
});

it.each([
  [[hub()], '[0].destinations: expected at least one'],
  [
    [hub({ ...PAIR, secretName: undefined })],
    '[0].destinations[0]: expected either a secretName or a configMapName',
  ],
  [
    [hub({ ...PAIR, configMapName: 'prod' })],
    '[0].destinations[0]: expected either a secretName or a configMapName',
  ],
  [
    [hub({ ...PAIR, secretName: undefined, configMapName: 'prod', key: 'a' })],
    '[0].destinations[0].key: only a secretName has a key',
  ],
  [
    [hub({ ...PAIR, cluster: 'hub' })],
    '[0].destinations[0]: expected another cluster than the hub',
  ],
  [
    [hub(PAIR, { ...PAIR, cluster: 'edge' })],
    '[0].destinations[1]: fleet/prod is listed twice',
  ],
  [[hub(PAIR), hub(PAIR)], '[1].cluster: "hub" is listed twice'],
])('refuses the hubs %j', (hubs, error) =>
  expect(() => read(...hubs)).toThrow(`capstan.rollouts.flux.hubs${error}`),
);
