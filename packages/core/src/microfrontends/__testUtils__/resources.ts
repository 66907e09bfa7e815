import { settingsWith } from '../../workloads/__testUtils__/modelCatalog';
import { evaluateRegistry } from '../evaluation/evaluateRegistry';
import { polyfeaKinds } from '../resources/kinds';

export const kinds = polyfeaKinds(settingsWith());

/** An object at `namespace/name`, or at `name` for the whole cluster. */
function raw(kind: string, id: string, spec: object, more) {
  const { born = 0, keys = {}, status } = more;
  const [name, namespace] = id.split('/').reverse();
  const annotations = Object.fromEntries(
    Object.entries(keys).map(([key, value]) => [`farm.io/${key}`, value]),
  );
  const creationTimestamp = new Date(born * 1000).toISOString();
  const metadata = { namespace, name, uid: `${kind}/${id}`, generation: 1 };
  return {
    kind,
    metadata: { ...metadata, annotations, creationTimestamp },
    spec,
    status,
  };
}

export const frontendClass = (id: string, spec = {}, more = {}) =>
  raw('MicroFrontendClass', id, { baseUri: '/', title: 'App', ...spec }, more);

export const microFrontend = (id: string, spec = {}, more = {}) =>
  raw(
    'MicroFrontend',
    id,
    {
      service: { name: 'web' },
      modulePath: 'main.js',
      frontendClass: 'app',
      ...spec,
    },
    more,
  );

export const webComponent = (id: string, spec = {}, more = {}) =>
  raw(
    'WebComponent',
    id,
    { element: 'x-tile', displayRules: [{}], ...spec },
    more,
  );

export const only = (...namespaces: string[]) => ({
  namespacePolicy: { from: 'FromNamespaces', namespaces },
});

/** Every Service exists, unless `input` says otherwise. Objects pass through JSON, as in the mirror. */
export function registryOf(objects, input = {}) {
  const read = spec =>
    objects
      .filter(({ kind }) => kind === spec.kind)
      .flatMap(object => spec.project(object) ?? [])
      .map(object => JSON.parse(JSON.stringify(object)));
  return evaluateRegistry({
    classes: read(kinds.classes),
    microFrontends: read(kinds.microFrontends),
    webComponents: read(kinds.webComponents),
    service: () => ({ state: 'found' }),
    ...input,
  });
}

export const conditionsOf = ({ status }) =>
  Object.fromEntries(
    status.conditions.map(it => [
      it.type,
      `${it.status} ${it.reason}: ${it.message}`,
    ]),
  );
