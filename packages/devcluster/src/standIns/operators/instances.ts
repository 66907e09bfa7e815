import type { KubeObject } from '../../kubernetes/objects';
import { CERTS, STREAMS } from './apis';

interface SampleInstance {
  object: KubeObject;
  ready: { status: string; reason: string; message: string };
}

const READY = {
  status: 'True',
  reason: 'Reconciled',
  message: 'It matches its spec.',
};

/** `path` is `namespace/component/name`. */
function instance(
  group: string,
  kind: string,
  path: string,
  spec: object,
  ready = READY,
): SampleInstance {
  const [namespace, component, name] = path.split('/');
  const annotations = { 'farm.io/component': component };
  return {
    object: {
      apiVersion: `${group}/v1`,
      kind,
      metadata: { name, namespace, annotations },
      spec,
    },
    ready,
  };
}

/** The custom resources of the sample's components. One is not ready where `isAhead`. */
export function sampleInstances(isAhead: boolean): SampleInstance[] {
  const tooFewBrokers = {
    status: 'False',
    reason: 'TooFewBrokers',
    message: 'It asks for 3 replicas, and 2 brokers run.',
  };
  const tls = (host: string) => ({
    dnsNames: [`${host}.example.com`],
    issuer: 'shop',
  });
  return [
    instance(
      STREAMS,
      'Topic',
      'checkout/checkout/orders',
      { replicas: 3 },
      isAhead ? tooFewBrokers : READY,
    ),
    instance(STREAMS, 'Topic', 'fulfilment/inventory/stock-levels', {
      replicas: 2,
    }),
    instance(STREAMS, 'ConsumerGroup', 'fulfilment/shipping/shipping', {
      topics: ['orders'],
    }),
    instance(
      CERTS,
      'Certificate',
      'checkout/checkout/checkout-tls',
      tls('checkout'),
    ),
    instance(
      CERTS,
      'Certificate',
      'storefront/storefront/shop-tls',
      tls('shop'),
    ),
  ];
}
