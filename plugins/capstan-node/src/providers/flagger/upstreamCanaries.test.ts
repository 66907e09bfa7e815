import {
  describeWithFixtures,
  fixturesPath,
  parseManifests,
} from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { AT_ZERO, labelsOf, read, workload } from './__testUtils__/reading';

const textOf = (path: string) =>
  readFileSync(fixturesPath('flux', path), 'utf8');
const objectIn = (path: string) => parseManifests(textOf(path))[0];

const weights = Array.from(
  { length: 11 },
  (_, index) => `Set weight to ${5 * (index + 1)}%`,
);
const EXAMPLES = [
  ['istio-canary', 'canary', weights.slice(0, 10)],
  ['linkerd-canary-steps', 'canary', weights],
  ['istio-abtest', 'a-b', ['Check with matching requests: 10 iterations']],
];

/** An example with the status of a health case, whose own spec is empty. */
function readWith(example: string, health: string) {
  const { status } = objectIn(`health/${health}`);
  const [{ image }] = objectIn('flagger/deployment.yaml').spec.template.spec
    .containers;
  const isOver = ['Succeeded', 'Failed'].includes(status.phase);
  return read(
    { ...objectIn(`flagger/${example}.yaml`), status },
    {
      target: workload('podinfo', image, isOver ? AT_ZERO : {}),
      primary: workload('podinfo-primary', image),
    },
  );
}

describeWithFixtures("Flagger's examples and Argo CD's health cases", () => {
  it.each(EXAMPLES)('%s has each expected health', example => {
    const cases = JSON.parse(textOf('health/expected.json')).filter(it =>
      it.file.includes('canary'),
    );
    expect(cases).toHaveLength(4);
    for (const { file, derived, message } of cases)
      expect(readWith(example, file)).toMatchObject({
        health: derived.toLowerCase(),
        rollout: { phase: message.split(' ')[0] },
      });
  });

  it.each(EXAMPLES)(
    '%s has its steps and checks',
    (example, strategy, steps) => {
      const reading = readWith(example, 'argocd/canary-succeeded.yaml');
      expect(labelsOf(reading).slice(1, -1)).toEqual(steps);
      expect(reading.rollout).toMatchObject({
        strategy,
        checks: {
          limit: 10,
          names: [
            'conformance-test',
            'load-test',
            'request-success-rate',
            'request-duration',
          ],
        },
      });
      expect(JSON.stringify(reading)).not.toMatch(/loadtester|curl|insider/);
    },
  );

  it('has the weight that Argo CD reports', () => {
    const { rollout } = readWith(
      'istio-canary',
      'argocd/canary-progressing.yaml',
    );
    expect(rollout.weight.actual).toBe(10);
    expect(rollout.steps[rollout.stepIndex].label).toBe('Set weight to 10%');
  });
});
