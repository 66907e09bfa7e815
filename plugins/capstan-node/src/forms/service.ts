import {
  coreServices,
  createServiceFactory,
  createServiceRef,
} from '@backstage/backend-plugin-api';
import { ConflictError } from '@backstage/errors';
import type { FormsConfig } from '../config/forms';
import { readCapstanConfig } from '../config/readCapstanConfig';
import type { FormSource } from '../extensions/formSources';
import { createKatalogSource } from './katalogSource';
import { startFormIndex } from './startFormIndex';
import type { FormSourcesService } from './types';

export function createFormSources(config: FormsConfig): FormSourcesService {
  const sources: FormSource[] = [];
  const service: FormSourcesService = {
    addFormSource(source) {
      if (sources.some(it => it.id === source.id))
        throw new ConflictError(`There is a form source ${source.id} already`);
      sources.push(source);
    },
    start: options =>
      startFormIndex(config.enabled ? sources : [], config, options),
  };
  service.addFormSource(createKatalogSource(config));
  return service;
}

/**
 * The form sources of this backend process, shared by all its plugins.
 *
 * @public
 */
export const formSourcesServiceRef = createServiceRef<FormSourcesService>({
  // Services and extension points share one space of ids.
  id: 'capstan.forms',
  scope: 'root',
  defaultFactory: async service =>
    createServiceFactory({
      service,
      deps: { config: coreServices.rootConfig },
      factory: ({ config }) =>
        createFormSources(readCapstanConfig(config).forms),
    }),
});
