import type { KubeObject } from '../../kubernetes/objects';

export const STREAMS = 'streams.example.com';
export const CERTS = 'certs.example.com';

const text = (description: string, more = {}) => ({
  type: 'string',
  description,
  ...more,
});
const integer = (description: string, more = {}) => ({
  type: 'integer',
  description,
  ...more,
});
const list = (description: string, items: object) => ({
  type: 'array',
  description,
  items,
});
const object = (
  description: string,
  properties: object,
  required?: string[],
) => ({ type: 'object', description, properties, required });

const STATUS = object('What the operator last saw.', {
  conditions: list(
    'The state, one aspect at a time.',
    object(
      'One aspect.',
      {
        type: text('The aspect, such as Ready.'),
        status: text('Whether it holds.', {
          enum: ['True', 'False', 'Unknown'],
        }),
        reason: text('Why, in one word.'),
        message: text('Why, for people.'),
        lastTransitionTime: text('When it last changed.', {
          format: 'date-time',
        }),
      },
      ['type', 'status'],
    ),
  ),
});

/** The first version is the one in storage, and the others are deprecated. */
function crd(
  group: string,
  kind: string,
  spec: object,
  { versions = ['v1'], scope = 'Namespaced' } = {},
): KubeObject {
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((name, at) => ({
        name,
        served: true,
        storage: at === 0,
        ...(at > 0 && {
          deprecated: true,
          deprecationWarning: `Use ${group}/${versions[0]} instead.`,
        }),
        subresources: { status: {} },
        schema: {
          openAPIV3Schema: object(`The kind ${kind} of a stand-in operator.`, {
            spec,
            status: STATUS,
          }),
        },
      })),
    },
  };
}

export const topicCrd = (versions: string[]) =>
  crd(
    STREAMS,
    'Topic',
    object(
      'A named stream of messages.',
      {
        partitions: integer('How many consumers can read at once.', {
          minimum: 1,
          default: 3,
          'x-kubernetes-validations': [
            {
              rule: 'self >= oldSelf',
              message: 'Partitions cannot be removed.',
            },
          ],
        }),
        replicas: integer('How many brokers keep each message.', {
          minimum: 1,
          maximum: 5,
        }),
        retention: object('When messages are dropped.', {
          hours: integer('The age of the oldest message kept.', {
            default: 168,
          }),
          policy: text('What happens to older ones.', {
            enum: ['Delete', 'Compact'],
          }),
        }),
      },
      ['replicas'],
    ),
    { versions },
  );

export const consumerGroupCrd = crd(
  STREAMS,
  'ConsumerGroup',
  object(
    'Readers that share the work of some topics.',
    {
      topics: list('The topics to read.', { type: 'string' }),
      startAt: text('Where a new group begins.', {
        enum: ['Oldest', 'Newest'],
        default: 'Newest',
      }),
    },
    ['topics'],
  ),
);

export const certificateCrds = [
  crd(
    CERTS,
    'Certificate',
    object(
      'A TLS certificate that is kept valid.',
      {
        dnsNames: list('The hosts that it is for.', { type: 'string' }),
        issuer: text('The name of the Issuer that signs it.'),
        renewBeforeDays: integer('How long before expiry to renew.', {
          default: 30,
        }),
        privateKey: object('How its key is made.', {
          algorithm: text('The type of key.', { enum: ['ECDSA', 'RSA'] }),
          size: integer('Its length in bits.'),
        }),
      },
      ['dnsNames', 'issuer'],
    ),
  ),
  crd(
    CERTS,
    'Issuer',
    object('An authority that signs certificates.', {
      server: text('The address of its ACME directory.'),
      contact: text('Who is told of problems.'),
    }),
    { scope: 'Cluster' },
  ),
];
