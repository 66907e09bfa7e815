import fc from 'fast-check';
import { Fleet } from './__testUtils__/Fleet';
import {
  A,
  appliedBy,
  B,
  C,
  gitRepository,
  helmRelease,
  helmRepository,
  inventory,
  kustomization,
  onMain,
  release,
} from './__testUtils__/manifests';
import { durationMs } from './readApplies';
import { syncsOf } from './syncs';

const EPOCH = Date.parse('2026-01-01T00:00:00Z');
const at = (seconds: number) => new Date(EPOCH + seconds * 1000).toISOString();

const entry = (
  digest: string,
  commit: string,
  first: number,
  last = first,
) => ({
  digest,
  metadata: { revision: onMain(commit) },
  firstReconciled: at(first),
  lastReconciled: at(last),
  lastReconciledDuration: '2s',
  lastReconciledStatus: 'ReconciliationSucceeded',
  totalReconciliations: first === last ? 1 : 2,
});
const applying = (...history: object[]) =>
  kustomization('shop/apps', {
    status: { history, inventory: inventory('HelmRelease/shop/cart') },
  });
const fetched = (commit: string, seconds: number) =>
  gitRepository('shop/ops', {
    status: {
      artifact: { revision: onMain(commit), lastUpdateTime: at(seconds) },
    },
  });

/** The syncs of the last object, once all have been seen in turn. */
function syncsAfter(...objects) {
  const fleet = new Fleet();
  const object = fleet.put(...objects);
  return syncsOf({ cluster: 'staging', object }, fleet.objects, []).syncs;
}

/** Those that may have changed a workload, as `[revision, start, end]`. */
const writesAfter = (...objects) =>
  syncsAfter(...objects)
    .filter(it => !it.leftAlone)
    .map(({ sources, startedAt, finishedAt }) => [
      sources[0].revision,
      ...[startedAt, finishedAt].map(it => (it - EPOCH) / 1000),
    ]);

describe("a Kustomization's entry that a later commit has overwritten", () => {
  const overwritten = applying(entry('x', B, 10, 600));

  it('keeps the commit that was seen first', () => {
    const first = applying(entry('x', A, 10));
    expect(writesAfter(fetched(B, 590), first, overwritten)).toEqual([
      [A, 8, 10],
    ]);
  });

  it('blames no commit if that was not seen', () => {
    expect(writesAfter(fetched(B, 590), overwritten)).toEqual([]);
  });

  it('is told from one that was only repeated, by when the source fetched', () => {
    expect(writesAfter(fetched(B, 7), overwritten)).toEqual([[B, 7, 10]]);
  });
});

it('gives no sync while the source cannot be read', () => {
  expect(syncsAfter(applying(entry('x', A, 10)))).toEqual([]);
});

describe('new values of a HelmRelease', () => {
  function lastTwo(manager: string, writtenAt: number, commit = C) {
    const upgraded = helmRelease('shop/cart', {
      metadata: {
        labels: appliedBy('shop/apps'),
        managedFields: [
          { manager, time: at(writtenAt), fieldsV1: { 'f:spec': {} } },
        ],
      },
      status: {
        history: [
          release(2, 'deployed', '1.0.0', {
            lastDeployed: at(1000),
            configDigest: 'new',
          }),
          release(1, 'superseded', '1.0.0', {
            lastDeployed: at(10),
            configDigest: 'old',
          }),
        ],
      },
    });
    const parent = applying(entry('y', commit, writtenAt), entry('x', A, 9));
    const sources = [fetched(commit, 0), helmRepository('shop/ops')];
    const [before, after] = syncsAfter(...sources, parent, upgraded);
    return {
      revisions: after.sources.map(it => it.revision),
      hasNewParameters: before.parameters !== after.parameters,
    };
  }

  it('have the commit that wrote them', () => {
    expect(lastTwo('kustomize-controller', 999)).toEqual({
      revisions: [C, '1.0.0'],
      hasNewParameters: false,
    });
  });

  it.each([
    ['a person wrote them', 'kubectl-edit', 999, C],
    ['the spec changed long before', 'kustomize-controller', 500, C],
    ['the spec changed afterwards', 'kustomize-controller', 1001, C],
    ['a substitution changed them', 'kustomize-controller', 999, A],
  ])('have none if %s', (_, manager, writtenAt, commit) => {
    expect(lastTwo(manager, writtenAt, commit)).toEqual({
      revisions: ['1.0.0'],
      hasNewParameters: true,
    });
  });
});

it("reads Go's durations", () => {
  fc.assert(
    fc.property(fc.nat(9), fc.nat(59), fc.nat(59_999), (h, m, ms) => {
      const text = `${h ? `${h}h` : ''}${h || m ? `${m}m` : ''}${ms / 1000}s`;
      expect(durationMs(text)).toBeCloseTo((h * 60 + m) * 60_000 + ms);
    }),
    { seed: 1 },
  );
  expect(['250.5ms', '80µs', 'soon'].map(durationMs)).toEqual([250.5, 0, 0]);
});
