import { runsInKubernetes } from './entityFilters';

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
