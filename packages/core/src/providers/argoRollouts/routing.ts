import {
  isFields,
  listAt,
  numberAt,
  stringAt,
  valueAt,
} from '../../kubernetes';

const MAX_OTHERS = 20;

/** What the Rollout's status says of its traffic router. */
export type Routing = NonNullable<ReturnType<typeof routingOf>>;

export function routingOf(status: unknown) {
  const weights = valueAt(status, 'canary', 'weights');
  if (!isFields(weights)) return undefined;
  const { verified } = weights;
  // A weight of zero is left out of the status.
  return {
    canary: numberAt(weights, 'canary', 'weight') ?? 0,
    canaryHash: stringAt(weights, 'canary', 'podTemplateHash'),
    verified: typeof verified === 'boolean' ? verified : undefined,
    others: listAt(weights, 'additional')
      .slice(0, MAX_OTHERS)
      .map(other => ({
        name: (
          stringAt(other, 'serviceName') ??
          stringAt(other, 'podTemplateHash') ??
          'unnamed'
        ).slice(0, 63),
        weight: numberAt(other, 'weight') ?? 0,
      })),
  };
}
