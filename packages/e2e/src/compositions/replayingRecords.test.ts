import { repoPath, waitFor } from '@capstan-gitops/devcluster';
import { catalogStack } from '../catalog/__testUtils__/catalogStack';
import { objectsAt } from '../records/__testUtils__/storyRecord';
import { standIns } from '../routes/__testUtils__/standIns';
import {
  EXPECTED,
  type Expected,
  UNTROUBLED,
} from './__testUtils__/expectations';
import { recordOf, STORIES, type Story } from './__testUtils__/records';
import {
  asOfNow,
  labelOf,
  nodesOf,
  prepareFor,
  replayInto,
  shapeOf,
} from './__testUtils__/replay';
import { GROUP, PASSWORD } from './__testUtils__/sample';
import { expectEndOf } from './__testUtils__/story';

const { builtInCompositionProviders } = require(
  repoPath('plugins/capstan-node/src/providers'),
);

/** Each story has a cluster of its name. */
const NAMES = Object.keys(STORIES) as Story[];
const records = Object.fromEntries(
  NAMES.map(story => [story, asOfNow(recordOf(story))]),
);

const stack = catalogStack({
  clusters: NAMES,
  on: standIns,
  config: () => ({ capstan: { environments: NAMES } }),
  prepare: () =>
    Promise.all(NAMES.map(story => prepareFor(story, stack.clusters[story]))),
});

/** The trees that the route last gave, by story and expectation. */
const shown = Object.fromEntries(NAMES.map(story => [story, new Map()]));
/** All that Backstage has answered. */
const answers: unknown[] = [];

async function treesOf(story: Story, component: string) {
  const response = await stack.backstage.fetch(
    `/api/capstan/entities/component/default/${component}/infrastructure`,
  );
  if (response.status === 404) return [];
  const answer = await response.json();
  answers.push(answer);
  return answer.trees.filter(it => it.cluster === story);
}

function expectShown(trees, { health, cause, shape }: Expected) {
  expect(trees.map(it => it.health)).toEqual(health === 'gone' ? [] : [health]);
  for (const tree of trees) {
    const [first] = tree.causes;
    const culprit = nodesOf(tree).find(
      ({ kind, name }) =>
        kind === first?.object.kind && name === first.object.name,
    );
    expect({
      cause: first && [labelOf(culprit), first.message],
      shape: shape && shapeOf(tree),
    }).toEqual({
      cause: cause && [cause[0], expect.stringMatching(cause[1])],
      shape,
    });
  }
}

async function replay(story: Story) {
  const take = replayInto(stack.clusters[story] as any);
  for (const step of records[story]) {
    await take(step);
    for (const expected of EXPECTED[story].filter(it => it.step === step.name))
      await waitFor(
        async () => {
          shown[story].set(expected, await treesOf(story, expected.component));
          expectShown(shown[story].get(expected), expected);
        },
        { timeoutMs: 20_000 },
        // Its own test fails, and the story goes on.
      ).catch(() => {});
  }
}

beforeAll(() => Promise.all(NAMES.map(replay)), 600_000);

describe.each(NAMES)('%s', story => {
  const record = records[story];

  it('has every step on record, to its end', () => {
    expect(record.map(it => it.name)).toEqual(
      STORIES[story].map(it => it.name),
    );
    for (const step of STORIES[story])
      expectEndOf(step, objectsAt(record, step.name));
  });

  it.each(
    EXPECTED[story].map(it => [it.step, it.component, it.health, it] as const),
  )('at "%s", %s is %s', (_step, _component, _health, expected) =>
    expectShown(shown[story].get(expected), expected),
  );

  it('reads no passing state of an ordinary change as a failure', () => {
    const on = { enabled: true };
    const provider = builtInCompositionProviders({
      infrastructure: { crossplane: on, kro: on },
    }).find(it => story.startsWith(it.id));
    const verdicts = record
      .filter(step => UNTROUBLED[story].includes(step.name))
      .flatMap(step => step.sightings)
      .flatMap(({ key, object }) => {
        const reading = object?.apiVersion.startsWith(GROUP)
          ? provider.readInstance(object, { namespaced: true })
          : object && provider.readManaged?.(object);
        return reading ? { key, ...reading.verdict } : [];
      });
    expect(verdicts.length).toBeGreaterThan(10);
    expect(verdicts.filter(it => it.health === 'degraded')).toEqual([]);
  });

  it('asks for no Secret', () => {
    const asked = stack.clusters[story].requests().map(it => it.resource);
    expect(asked).toContain('deployments');
    expect(asked).not.toContain('secrets');
  });
});

it('gives no value of `forProvider`, and lists no Secret', () => {
  expect(JSON.stringify(records)).toContain(PASSWORD);
  const text = JSON.stringify(answers);
  expect(text).toContain('"hasSecrets":true');
  expect(text).not.toContain(PASSWORD);
  expect(text).not.toContain('"kind":"Secret"');
});
