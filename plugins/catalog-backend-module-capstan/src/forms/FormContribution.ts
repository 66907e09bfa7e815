import type { LoggerService } from '@backstage/backend-plugin-api';
import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  targetSettings,
  type CapstanConfig,
  type KatalogStore,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { describeForm } from '@capstan-gitops/core/forms';
import type { CatalogView } from '../writer/CatalogView';
import type {
  Contribution,
  RequestPlan,
  DesiredEntity,
} from '../writer/Contribution';
import { formTemplate } from './formTemplate';

export interface FormContributionOptions {
  config: CapstanConfig;
  katalogs: KatalogStore;
  logger: LoggerService;
  request: RequestPlan;
  view: CatalogView;
}

/** Each target with a form, as a Template. */
export class FormContribution implements Contribution {
  readonly stores = [];
  readonly stop: () => void;
  #templates = new Map<string, Entity>();
  #isDue = true;

  constructor(private readonly options: FormContributionOptions) {
    this.stop = options.katalogs.onChange(() => {
      this.#isDue = true;
      options.request(0);
    });
  }

  async plan(touch: (entityRef: string) => void): Promise<void> {
    if (!this.#isDue) return;
    this.#isDue = false;
    try {
      const templates = await this.#acceptedTemplates();
      [...this.#templates.keys(), ...templates.keys()].forEach(touch);
      this.#templates = templates;
    } catch (error) {
      this.#isDue = true;
      throw error;
    }
  }

  get(entityRef: string): DesiredEntity | undefined {
    const entity = this.#templates.get(entityRef);
    return entity && { entity };
  }

  isUndecided(): boolean {
    return false;
  }

  /** A catalog without the scaffolder's entity model is offered none. */
  async #acceptedTemplates(): Promise<Map<string, Entity>> {
    const { config, katalogs, logger, view } = this.options;
    const templates = new Map<string, Entity>();
    for (const target of katalogs.targets().filter(it => it.served)) {
      const { delivery } = targetSettings(config.forms, target.name);
      const template = formTemplate(
        describeForm(target),
        delivery,
        config.forms.templateOwner,
      );
      const refusal = await view.refusalOf(template);
      if (refusal)
        logger.warn(
          `The form ${target.name} has no template, which needs the scaffolder's entity model in the catalog: ${refusal}`,
        );
      else templates.set(stringifyEntityRef(template), template);
    }
    return templates;
  }
}
