import { coreServices } from '@backstage/backend-plugin-api';
import { ConflictError } from '@backstage/errors';
import type { FormsConfig } from '../config/forms';
import { readCapstanConfig } from '../config/readCapstanConfig';
import type { FormSource } from '../extensions/formSources';
import { rootServiceRef } from '../rootServiceRef';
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
export const formSourcesServiceRef = rootServiceRef('capstan.forms', {
  // The id differs from the extension point's, since the two share one space of ids.
  deps: { config: coreServices.rootConfig },
  factory: ({ config }) => createFormSources(readCapstanConfig(config).forms),
});
