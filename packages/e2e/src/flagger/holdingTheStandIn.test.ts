import { decideAsFlaggerStandIn } from '@capstan-gitops/devcluster';
import { canary } from './__testUtils__/manifests';
import { readRecord } from './__testUtils__/record';
import { STORIES } from './__testUtils__/stories';

const RECORD = readRecord();

// The stand-in tracks no ConfigMap, skips no analysis, reverts nothing on deletion and copies no DaemonSet.
const LEFT_OUT = ['config', 'unchecked', 'suspended', 'daemon-set'];
const HELD = RECORD.filter(it => it.statuses && !LEFT_OUT.includes(it.story));

/** Flagger notes a failed Canary's new template an instant before it starts on it. */
const isFleeting = ({ status }, index: number, all) =>
  status.phase === 'Failed' &&
  all[index - 1].status.phase === 'Failed' &&
  status.lastAppliedSpec !== status.lastPromotedSpec;

function isRefusing({ url }, opened: string[]) {
  const lever = /(\w+)\/check$/.exec(url)?.[1];
  return lever ? !opened.includes(lever) : /halt|error/.test(url);
}

/** Each decision of the stand-in, in the state before each of the real Flagger's and facing the same. */
function decisionsIn({ story, statuses }) {
  const object = canary(story, STORIES[story].spec);
  const real = statuses.filter((...args) => !isFleeting(...args));
  return real.map(({ status, tag, opened }, index) => {
    const before = real[index - 1]?.status;
    const isStranding =
      STORIES[story].breaksPrimary && before?.phase === 'Promoting';
    const decision = decideAsFlaggerStandIn(
      { ...object, status: before },
      {
        revision: status.phase === 'Waiting' ? 'new' : status.lastAppliedSpec,
        target: tag.endsWith('broken') ? 'stuck' : 'ready',
        primary: isStranding ? 'stuck' : 'ready',
        successRate: tag.endsWith('flaky')
          ? 84.2 - before.failedChecks * 0.37
          : 99.8,
        refusing: (object.spec.analysis.webhooks ?? [])
          .filter(it => isRefusing(it, opened))
          .map(it => it.name),
      },
    );
    return {
      ...decision,
      status: { ...before, ...decision.status },
      real: status,
    };
  });
}

describe('the Flagger stand-in', () => {
  it.each(HELD)('takes the steps that Flagger took in $story', line => {
    const decisions = decisionsIn(line);
    expect(decisions.map(it => it.status)).toEqual(
      decisions.map(it => it.real),
    );
  });

  it.each([
    'flaky',
    'start-gate',
    'promotion-gate',
    'rollback-hook',
    'unready',
  ])("uses Flagger's words in %s", story => {
    const real = RECORD.filter(it => it.story === story)
      .flatMap(it => it.objects ?? [])
      .map(it => it.message);
    const own = decisionsIn(HELD.find(it => it.story === story)).flatMap(
      ({ notes = [], warnings = [] }) => [...notes, ...warnings],
    );
    expect(own.length).toBeGreaterThan(1);
    expect(real).toEqual(expect.arrayContaining(own));
  });
});
