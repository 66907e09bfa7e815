import { repoPath } from '@capstan-gitops/devcluster';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

/** What Argo Rollouts 1.9.1 did to the sample: one state on each line. */
const PATH = repoPath(
  'plugins/capstan-backend/src/providers/argoRollouts/__testUtils__/recorded.jsonl',
);

export const readRecord = () =>
  (existsSync(PATH) ? readFileSync(PATH, 'utf8') : '')
    .split('\n')
    .filter(Boolean)
    .map(line => JSON.parse(line));

const keyOf = ({ sample, state }) => `${sample}, ${state}`;

/** Adds to what is recorded of a state. */
export function addToRecord(entry) {
  const entries = new Map(readRecord().map(it => [keyOf(it), it]));
  entries.set(keyOf(entry), { ...entries.get(keyOf(entry)), ...entry });
  const lines = [...entries.keys()]
    .sort()
    .map(key => `${JSON.stringify(entries.get(key))}\n`);
  writeFileSync(PATH, lines.join(''));
}

const UNREAD = new Set([
  'managedFields',
  'selector',
  'args',
  'provider',
  'ports',
  'resources',
  'apiVersion',
  'blockOwnerDeletion',
  'lastTransitionTime',
  'lastUpdateTime',
  'runSummary',
  'dryRunSummary',
]);

/** The objects, less what neither the product nor the stand-in reads. */
export function compact({ rollout, replicaSets, runs, experiments }) {
  const trim = (key, value) => {
    if (key === 'template') {
      const containers = value.spec.containers.map(({ image }) => ({ image }));
      return { spec: { containers } };
    }
    if (key === 'conditions')
      return value.filter(it =>
        ['Progressing', 'InvalidSpec'].includes(it.type),
      );
    return UNREAD.has(key) ? undefined : value;
  };
  return JSON.parse(
    JSON.stringify({ rollout, replicaSets, runs, experiments }, trim),
  );
}
