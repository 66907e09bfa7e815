import { ConfigReader } from '@backstage/config';
import { readCapstanConfig } from '../config/readCapstanConfig';
import { MicrofrontendIndexService } from './MicrofrontendIndexService';

/** A stand-in for the mirror, with one cluster whose kinds are live and empty. */
function fleetWith(capstan = {}) {
  const kinds = {};
  let onSources = () => {};
  const open = spec => {
    const objects = [];
    const listeners = [];
    const source = { cluster: 'lab', kind: spec.kind, state: 'live' };
    kinds[spec.kind] = {
      spec,
      get: (_cluster, _namespace, name) => objects.find(it => it.name === name),
      entries: () => objects.map(object => ({ cluster: 'lab', object })),
      subscribe: listener => listeners.push(listener),
      sources: () => [{ ...source, listed: true }],
      sourceOf: () => source,
      add(name, body) {
        const metadata = { namespace: 'shop', name };
        const after = spec.project({ metadata, spec: body });
        objects.push(after);
        for (const listener of listeners) listener({ cluster: 'lab', after });
      },
      turn(state) {
        source.state = state;
        onSources();
      },
    };
    return kinds[spec.kind];
  };
  const mirror = {
    clusters: () => [{ name: 'lab' }],
    crds: () => ({ subscribe() {} }),
    onSourcesChange: listener => (onSources = listener),
    request: async () => ({
      body: { resources: [{ name: 'microfrontendclasses', namespaced: true }] },
    }),
    watch: open,
    watchIn: (_cluster, spec) => open(spec),
  };
  const config = readCapstanConfig(new ConfigReader({ capstan }));
  return {
    microfrontends: new MicrofrontendIndexService(mirror, config, console),
    kinds,
  };
}

it('watches nothing when it is off', () => {
  const { microfrontends, kinds } = fleetWith({
    microfrontends: { enabled: false },
  });
  expect(kinds).toEqual({});
  expect(microfrontends.clusters()).toEqual([]);
});

it('looks for Services once one is named, and misses one only by a live list', () => {
  const { microfrontends, kinds } = fleetWith();
  const lab = microfrontends.cluster('lab');
  const lookup = () => lab.registry().microFrontends.get('shop/cart').service;
  expect(kinds.Service).toBeUndefined();

  kinds.MicroFrontend.add('cart', { service: { name: 'web' } });
  expect(lookup().state).toBe('missing');
  for (const state of ['stale', 'forbidden']) {
    kinds.Service.turn(state);
    expect(lookup()).toEqual({
      state: 'unknown',
      reason: `the list of Services is ${state}`,
    });
  }

  kinds.Service.turn('live');
  const registry = lab.registry();
  kinds.Service.add('unrelated', {});
  expect(lab.registry()).toBe(registry);
  kinds.Service.add('web', { externalName: 'cdn.example.test' });
  expect(lookup()).toMatchObject({ externalName: 'cdn.example.test' });
});

it('takes the shape from discovery while there is no class', async () => {
  const { microfrontends, kinds } = fleetWith();
  const lab = microfrontends.cluster('lab');
  kinds.MicroFrontendClass.turn('live');
  expect(lab.isCurrent()).toBe(false);
  await new Promise(resolve => microfrontends.onChange(resolve));
  expect(lab.registry().shape).toBe('v0.4');
  expect(lab.isCurrent()).toBe(true);
});
