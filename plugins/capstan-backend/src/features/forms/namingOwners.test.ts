import type { Fields } from '@capstan-gitops/core';
import {
  parseKatalog,
  reviewInput,
  reviewResource,
} from '@capstan-gitops/core/forms';
import { ComponentAnnotations } from './ComponentAnnotations';
import type { ServedForm } from './Forms';

const componentAnnotations = new ComponentAnnotations('farm.io');

function formWith(label: string, childAnnotations = '') {
  const [target] = parseKatalog(
    'katalog.yaml',
    `apiVersion: orkestra.orkspace.io/v1
kind: Katalog
spec:
  crds:
    shop:
      apiTypes: {group: acme.dev, version: v1, kind: Shop, plural: shops}
      serve: {enabled: true, namespace: apps, labels: {${label}: {}}}
      operatorBox:
        onReconcile:
          deployments: [{image: shop, annotations: {${childAnnotations}}}]
`,
  ).targets;
  const form = { target, settings: {} } as ServedForm;
  const review = (value: string, current?: Fields) =>
    reviewInput(target, { name: 'till', [label]: value }, { current });
  return {
    create(value: string) {
      return componentAnnotations.stamp(form, review(value), 'submitters');
    },
    edit(current: Fields, value: string) {
      return componentAnnotations.restamp(
        form,
        { ...reviewResource(target, current, {}), resource: current },
        review(value, current),
      );
    },
  };
}

it.each([
  ['a field named team', formWith('team'), ['red', 'blue']],
  [
    "the Katalog's children",
    formWith('squad', `farm.io/owner: '{{ getLabel . "squad" }}'`),
    ['red', 'blue'],
  ],
  [
    'the submitter, failing both',
    formWith('tier'),
    ['submitters', 'submitters'],
  ],
])('takes the owner from %s, before and after an edit', (_, form, owners) => {
  const made = form.create('red');
  expect(
    [made, form.edit(made, 'blue')].map(it => componentAnnotations.ownerOf(it)),
  ).toEqual(owners.map(name => `group:default/${name}`));
  expect(componentAnnotations.entityRefOf(made)).toBe('component:default/till');
});

it('leaves an owner that was set by hand, while the Katalog says nothing new', () => {
  const form = formWith('tier', 'farm.io/owner: platform');
  const byHand = JSON.parse(
    JSON.stringify(form.create('web')).replace('"platform"', '"stores"'),
  );
  expect(componentAnnotations.ownerOf(form.edit(byHand, 'api'))).toBe(
    'group:default/stores',
  );
});
