import { parseKatalog } from '@capstan-gitops/core/forms';
import { unusedSettings } from './startFormIndex';

const { targets } = parseKatalog(
  'katalog.yaml',
  `apiVersion: orkestra.orkspace.io/v1
kind: Katalog
spec:
  crds:
    shop:
      apiTypes: {group: acme.dev, version: v1, kind: Shop, plural: shops}
      serve: {enabled: true, namespace: web, labels: {squad: {}}}
`,
);

it.each([
  [{ target: 'shop', ownerField: 'squad' }, []],
  [{ target: 'shop', ownerField: 'team' }, ['it has no field team']],
  [{ target: 'shops' }, ['settings for shops, but no Katalog has that target']],
])('warns of the settings %j: %j', (own, words) => {
  const settings = [{ ...own, directApply: false, controller: false }];
  expect(
    unusedSettings(settings, targets, 'katalog.yaml').map(it => it.message),
  ).toEqual(words.map(it => expect.stringContaining(it)));
});
