import { namesBeside } from '../../workloads/__testUtils__/names';
import { MicrofrontendEntities } from '../catalog/MicrofrontendEntities';
import { registrationsOf } from '../catalog/registrations';
import { registryOf } from './resources';

/** Each Service selects the workload of its own name. */
export function plan(objects, workloads = [], options = {}) {
  const { index, names, settings } = namesBeside(workloads, options);
  const registry = registryOf(objects, {
    service: ({ name }) => ({ state: 'found', selector: { app: name } }),
  });
  const entities = new MicrofrontendEntities(
    registrationsOf('prod', registry),
    index,
    {
      workloads: settings,
      microfrontends: {
        catalogNamespace: 'default',
        defaultOwner: 'group:default/platform',
      },
    },
    names,
  );
  const refOf = (id: string, kind = 'MicroFrontend') => {
    const [name, namespace = ''] = id.split('/').reverse();
    return entities.entityRefOf({ cluster: 'prod', namespace, kind, name });
  };
  return { entities, refOf, registry, settings };
}
