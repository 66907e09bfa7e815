import {
  condition,
  object,
} from '../../infrastructure/__testUtils__/manifests';
import { definitionVerdict, instanceVerdict } from './verdicts';

const FAILED = 'resource reconciliation failed: ';
const APPLIED = `${FAILED}apply results contain errors: `;
const ready = (status, message?) =>
  condition('Ready', status, 'Reason', message, { observedGeneration: 1 });
const having = (state, conditions, metadata = {}) =>
  object('kro.run/v1', 'Site', 'shop/blog', {
    status: { state },
    conditions,
    metadata,
  });
const annotated = value => ({ annotations: { 'kro.run/reconcile': value } });
const DELETING = { deletionTimestamp: '2020-01-01T10:00:00Z' };

it.each([
  ['ACTIVE', ready('True'), 'healthy', undefined],
  [
    'ACTIVE',
    ready('False', `${FAILED}cluster mutated`),
    'progressing',
    undefined,
  ],
  [
    'ACTIVE',
    ready('False', `${FAILED}prune failed: forbidden`),
    'degraded',
    'prune failed: forbidden',
  ],
  [
    'ACTIVE',
    condition('Backed', 'False', 'Own', 'No backup'),
    'healthy',
    'No backup',
  ],
  [
    'IN_PROGRESS',
    ready('False', `${APPLIED}waiting for node "db"`),
    'progressing',
    'waiting for node "db"',
  ],
  [
    'IN_PROGRESS',
    ready('False', `${FAILED}found resources with conflicts: a`),
    'degraded',
    'found resources with conflicts: a',
  ],
  [
    'ERROR',
    ready('False', `${APPLIED}Service "a" is invalid`),
    'degraded',
    'Service "a" is invalid',
  ],
  [
    'ERROR',
    ready('False', 'latest issued graph revision 2 is pending'),
    'progressing',
    expect.any(String),
  ],
  [
    'ERROR',
    ready('False', 'latest issued graph revision not available'),
    'progressing',
    expect.any(String),
  ],
  [
    'ERROR',
    ready('False', 'latest issued graph revision 2 failed'),
    'degraded',
    expect.any(String),
  ],
  ['FAILED', undefined, 'degraded', undefined],
  ['SOMETHING_NEW', ready('True'), 'progressing', undefined],
  [
    undefined,
    undefined,
    'progressing',
    'No controller has reported on it yet.',
  ],
])('an instance that is %s with %j is %s', (state, summary, health, message) =>
  expect(instanceVerdict(having(state, [summary]))).toMatchObject({
    health,
    message,
  }),
);

it.each([
  [{ generation: 2 }, { health: 'progressing' }],
  [annotated('Suspended'), { health: 'paused' }],
  [annotated('disabled'), { health: 'paused' }],
  [annotated('enabled'), { health: 'healthy' }],
  [DELETING, { health: 'progressing', phase: 'Deleting' }],
  [{ ...DELETING, ...annotated('suspended') }, { phase: 'Deleting' }],
])('an ACTIVE instance with %j is %j', (metadata, expected) =>
  expect(
    instanceVerdict(having('ACTIVE', [ready('True')], metadata)),
  ).toMatchObject(expected),
);

it.each([
  ['Active', 'True', 'healthy'],
  ['Active', 'False', 'degraded'],
  ['Inactive', 'False', 'degraded'],
  ['Inactive', 'Unknown', 'progressing'],
  [undefined, undefined, 'progressing'],
])('a definition that is %s with Ready %s is %s', (state, status, health) =>
  expect(definitionVerdict(having(state, [ready(status)])).health).toBe(health),
);
