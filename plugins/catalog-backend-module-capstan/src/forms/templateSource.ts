import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  targetSettings,
  type EntitySource,
  type EntitySourceContext,
  type FormIndex,
  type FormsConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { describeForm } from '@capstan-gitops/core/forms';
import { formTemplate } from './formTemplate';

/** A catalog without the scaffolder's entity model accepts none. */
async function acceptedTemplates(
  forms: FormIndex,
  config: FormsConfig,
  { logger, validate }: EntitySourceContext,
): Promise<Map<string, Entity>> {
  const templates = new Map<string, Entity>();
  for (const target of forms.targets().filter(it => it.served)) {
    const { delivery } = targetSettings(config, target.name);
    const template = formTemplate(
      describeForm(target),
      delivery,
      config.templateOwner,
    );
    const refusal = await validate(template);
    if (refusal)
      logger.warn(
        `The form ${target.name} has no template, which needs the scaffolder's entity model in the catalog: ${refusal}`,
      );
    else templates.set(stringifyEntityRef(template), template);
  }
  return templates;
}

/** Provides a Template for each form. */
export function templateSource(
  startForms: () => Promise<FormIndex>,
  config: FormsConfig,
): EntitySource {
  return {
    id: 'forms',
    async start(context) {
      let templates = new Map<string, Entity>();
      let version = 0;
      let plannedVersion = -1;
      const forms = await startForms();
      forms.onChange(() => {
        version++;
        context.requestPlan();
      });
      return {
        async plan(touch) {
          const planning = version;
          if (planning === plannedVersion) return;
          const next = await acceptedTemplates(forms, config, context);
          for (const ref of [...templates.keys(), ...next.keys()]) touch(ref);
          [templates, plannedVersion] = [next, planning];
        },
        get(entityRef) {
          const entity = templates.get(entityRef);
          return entity && { entity };
        },
        stop: forms.stop,
      };
    },
  };
}
