import { coreServices } from '@backstage/backend-plugin-api';
import { ConflictError } from '@backstage/errors';
import type { FormsConfig } from '../config/forms';
import { readCapstanConfig } from '../config/readCapstanConfig';
import type { FormSource } from '../extensions/formSources';
import { infrastructureIndexServiceRef } from '../infrastructure/InfrastructureIndexService';
import { mirrorServiceRef } from '../mirror/service';
import { rootServiceRef } from '../rootServiceRef';
import { createDefinitionSource } from './definitions/definitionSource';
import { createKatalogSource } from './katalogSource';
import { startFormIndex } from './startFormIndex';
import type { FormIndex, FormIndexOptions } from './types';

/** @public */
export class FormSourcesService {
  readonly #sources: FormSource[];

  constructor(
    private readonly config: FormsConfig,
    ...builtIn: FormSource[]
  ) {
    this.#sources = [createKatalogSource(config), ...builtIn];
  }

  /** Call it while the backend starts. Throws if the id is taken. */
  addFormSource(source: FormSource): void {
    if (this.#sources.some(it => it.id === source.id))
      throw new ConflictError(`There is a form source ${source.id} already`);
    this.#sources.push(source);
  }

  /** Starts every source for one plugin, as each plugin has its own database. */
  start(options: FormIndexOptions): Promise<FormIndex> {
    const { config } = this;
    return startFormIndex(config.enabled ? this.#sources : [], config, options);
  }
}

/**
 * The form sources of this backend process, shared by all its plugins.
 *
 * @public
 */
export const formSourcesServiceRef = rootServiceRef('capstan.forms', {
  // The id differs from the extension point's, since the two share one space of ids.
  deps: {
    rootConfig: coreServices.rootConfig,
    infrastructure: infrastructureIndexServiceRef,
    mirror: mirrorServiceRef,
  },
  factory({ rootConfig, ...services }) {
    const config = readCapstanConfig(rootConfig);
    const definitions = createDefinitionSource(config, services);
    return new FormSourcesService(config.forms, definitions);
  },
});
