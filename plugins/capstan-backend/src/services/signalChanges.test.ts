import { signalChanges } from './signalChanges';

it.each([
  ['a core Service', undefined, false],
  ['a Knative Service', 'serving.knative.dev', true],
])(
  'a change of %s (group %s) signals the Environments list: %s',
  (_, group, isSignalled) => {
    const graph = { onChange: jest.fn() };
    const subscriptions = { changed: jest.fn(), hasAny: () => false };
    const stop = signalChanges({
      mirror: { onSourcesChange: () => () => {} },
      ownership: { onChange() {} },
      publisher: { stop() {} },
      subscriptions,
      workloads: { graph },
    });
    const [[listener]] = graph.onChange.mock.calls;
    listener({ objects: [{ kind: 'Service', group }], entityRefs: new Set() });
    stop();

    const topics = subscriptions.changed.mock.calls.map(([topic]) => topic);
    expect(topics.includes('environments')).toBe(isSignalled);
  },
);
