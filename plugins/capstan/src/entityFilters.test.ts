import {
  hasInfrastructure,
  mayHaveForms,
  runsInKubernetes,
} from './entityFilters';

const annotated = key => ({ annotations: { [`backstage.io/${key}`]: 'cart' } });

it.each([
  ['Component', { k8sAnnotationSync: true }, true],
  ['component', annotated('kubernetes-id'), true],
  ['Component', annotated('kubernetes-label-selector'), true],
  ['Component', annotated('techdocs-ref'), false],
  ['Component', {}, false],
  ['API', { k8sAnnotationSync: true }, false],
])('%s with %j: %s', (kind, metadata, expected) => {
  expect(runsInKubernetes({ kind, metadata })).toBe(expected);
});

const instances = { annotations: { 'capstan/instances': '[{}]' } };
const related = (type, targetRef) => [{ type, targetRef }];

it.each([
  ['Component', instances, undefined, true, true],
  ['Resource', instances, undefined, true, true],
  ['API', instances, undefined, false, false],
  ['Component', {}, related('dependsOn', 'resource:default/db'), true, false],
  ['Resource', {}, related('dependsOn', 'resource:default/db'), true, false],
  ['Component', {}, related('dependsOn', 'component:default/db'), false, false],
  ['Resource', {}, related('dependencyOf', 'resource:a/db'), false, false],
  ['Component', { k8sAnnotationSync: true }, undefined, false, true],
])(
  '%s with %j and %j: infrastructure %s, forms %s',
  (kind, metadata, relations, hasTab, hasCard) => {
    expect(hasInfrastructure({ kind, metadata, relations })).toBe(hasTab);
    expect(mayHaveForms({ kind, metadata, relations })).toBe(hasCard);
  },
);
