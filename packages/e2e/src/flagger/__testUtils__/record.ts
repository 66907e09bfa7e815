import { repoPath } from '@capstan-gitops/devcluster';
import { readFileSync, writeFileSync } from 'node:fs';

/**
 * What Flagger 1.44.0 did in the stories. A line is a moment, with its objects and the
 * router's weight, or a story's `statuses`: each that the Canary had, and what it faced.
 */
const PATH = repoPath('packages/e2e/src/flagger/__testUtils__/record.jsonl');

export const readRecord = () =>
  readFileSync(PATH, 'utf8')
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));

const UNREAD = new Set([
  'blockOwnerDeletion',
  'dnsPolicy',
  'eventTime',
  'fieldsType',
  'firstTimestamp',
  'imagePullPolicy',
  'reportingComponent',
  'reportingInstance',
  'resources',
  'resourceVersion',
  'restartPolicy',
  'schedulerName',
  'securityContext',
  'source',
  'strategy',
  'terminationGracePeriodSeconds',
  'terminationMessagePath',
  'terminationMessagePolicy',
]);

/** Of the field managers, only who wrote a pod template matters. */
const templateWriters = entries =>
  entries
    .filter(it => it.fieldsV1['f:spec']?.['f:template'])
    .map(({ manager, operation, time }) => ({
      manager,
      operation,
      time,
      fieldsV1: { 'f:spec': { 'f:template': { 'f:spec': {} } } },
    }));

function trim(key: string, value) {
  if (key === 'managedFields') return templateWriters(value);
  return UNREAD.has(key) ? undefined : value;
}

export function writeRecord(lines: object[]) {
  const text = lines.map(it => `${JSON.stringify(it, trim)}\n`);
  writeFileSync(PATH, text.join(''));
}
