import { stringifyEntityRef, type Entity } from '@backstage/catalog-model';
import {
  ANNOTATION_FORM,
  FORM_FIELD_NAME,
  formTemplateName,
  opensPullRequests,
  type FormDelivery,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  targetSettings,
  type EntitySource,
  type EntitySourceContext,
  type FormIndex,
  type FormsConfig,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { parseTag } from '@capstan-gitops/core';
import { describeForm, type Target } from '@capstan-gitops/core/forms';

const output = (name: string) => `\${{ steps.submit.output.${name} }}`;

const HIDDEN = { 'ui:backstage': { review: { show: false } } };

/** The Review step would spell out raw keys, so it gets the field's own lines. */
const FIELD_VALUE = {
  values: HIDDEN,
  version: HIDDEN,
  review: {
    type: 'object',
    properties: {
      answers: { title: 'Your answers' },
      objects: { title: 'Resources' },
      warnings: { title: 'Warnings' },
    },
  },
};

function linksOf({ wholeKind }: Target) {
  const entityRef = output('entityRef');
  const title = wholeKind
    ? 'Open it in the catalog, once it is delivered'
    : 'Open the component, once it runs';
  const links = [{ if: entityRef, title, icon: 'catalog', entityRef }];
  // The action gives one of the two.
  if (wholeKind?.isInstance)
    links.push({
      if: output('ownerRef'),
      title: 'Open its owner, who lists it once it is delivered',
      icon: 'group',
      entityRef: output('ownerRef'),
    });
  return links;
}

function workOf(target: Target, delivery: FormDelivery | undefined) {
  const input = { target: target.name, form: '${{ parameters.form }}' };
  const steps = [
    { id: 'submit', name: 'Submit', action: 'capstan:form:submit', input },
  ];
  const content = `${output('summary')}\n\n${output('caveats')}`;
  const text = [{ title: 'Submitted', content }];
  if (opensPullRequests(delivery)) {
    const url = output('pullRequestUrl');
    const title = `Open the ${delivery === 'gitlab' ? 'merge' : 'pull'} request`;
    const links = [{ if: url, title, url }];
    return { steps, output: { pullRequestUrl: url, text, links } };
  }
  return { steps, output: { text, links: linksOf(target) } };
}

/**
 * The scaffolder evaluates steps and outputs, and the catalog resolves keys
 * that start with `$`. So a Katalog's text stays in values under `metadata`,
 * and the field fetches the rest.
 */
function formTemplate(
  source: Target,
  delivery: FormDelivery | undefined,
  owner: string,
): Entity {
  const form = describeForm(source);
  const { target } = form;
  const tag = form.category && parseTag(form.category).value;
  return {
    apiVersion: 'scaffolder.backstage.io/v1beta3',
    kind: 'Template',
    metadata: {
      namespace: 'default',
      name: formTemplateName(target),
      title: storable(form.title),
      description: storable(form.description),
      tags: tag ? [tag] : [],
      annotations: { [ANNOTATION_FORM]: target },
    },
    spec: {
      type: source.wholeKind ? 'resource' : 'service',
      owner,
      parameters: [
        {
          title: 'Fill in the form',
          required: ['form'],
          properties: {
            form: {
              type: 'object',
              'ui:field': FORM_FIELD_NAME,
              'ui:options': { target },
              properties: FIELD_VALUE,
            },
          },
        },
      ],
      ...workOf(source, delivery),
    },
  };
}

/** The catalog takes neither an empty text nor a NUL. */
function storable(text: string): string | undefined {
  return text.replaceAll('\0', '').trim() || undefined;
}

/** A catalog without the scaffolder's entity model accepts none. */
async function acceptedTemplates(
  forms: FormIndex,
  config: FormsConfig,
  { logger, validate }: EntitySourceContext,
): Promise<Map<string, Entity>> {
  const templates = new Map<string, Entity>();
  for (const target of forms.targets().filter(it => it.served)) {
    const { delivery } = targetSettings(config, target.name);
    const template = formTemplate(target, delivery, config.templateOwner);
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
