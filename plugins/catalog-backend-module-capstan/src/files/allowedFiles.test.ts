import { ConfigReader } from '@backstage/config';
import { isUnderPrefix, readCatalogRules } from './catalogRules';

it.each([
  ['https://git.example/shop/a.yaml', true],
  ['https://GIT.example:443/shop/a.yaml?ref=main', true],
  ['https://git.example/shop-private/a.yaml', false],
  ['https://git.example/shop/../hr/a.yaml', false],
  ['https://git.example/shop/%2e%2e%2Fhr/a.yaml', false],
  ['https://git.example/shop/..%5chr/a.yaml', false],
  ['https://git.example/shop%3F/a.yaml', false],
  ['https://git.example.test/shop/a.yaml', false],
  ['http://git.example/shop/a.yaml', false],
])('%s under the prefix: %s', (url, expected) => {
  expect(isUnderPrefix(['https://git.example/shop'], url)).toBe(expected);
});

it('keeps a prefix that names its file in the query to that repository', () => {
  const prefixes = ['https://dev.example/org/project/_git/shop/'];
  expect(
    isUnderPrefix(
      prefixes,
      'https://dev.example/org/project/_git/shop?path=/a.yaml',
    ),
  ).toBe(true);
  expect(
    isUnderPrefix(
      prefixes,
      'https://dev.example/org/project/_git/hr?path=/a.yaml',
    ),
  ).toBe(false);
});

describe('catalog.rules', () => {
  const allows = (
    catalog,
    kind: string,
    url = 'https://git.example/org/a.yaml',
    type = undefined,
  ) =>
    readCatalogRules(new ConfigReader({ catalog }))(
      { kind, spec: { type } },
      url,
    );

  it("has the catalog's defaults", () => {
    expect(['Component', 'API', 'Group'].map(kind => allows({}, kind))).toEqual(
      [true, true, false],
    );
  });

  it('honours locations and types', () => {
    const rules = [
      {
        allow: ['group'],
        locations: [{ type: 'url', pattern: 'https://git.example/org/**' }],
      },
      { allow: [{ kind: 'Resource', 'spec.type': 'database' }] },
      { allow: ['User'], locations: [{ type: 'file' }] },
    ];
    expect(allows({ rules }, 'Group')).toBe(true);
    expect(
      allows({ rules }, 'Group', 'https://git.example/org/..%2Fshop/a.yaml'),
    ).toBe(false);
    expect(allows({ rules }, 'Resource', undefined, 'Database')).toBe(true);
    expect(allows({ rules }, 'Resource', undefined, 'kubernetes-cluster')).toBe(
      false,
    );
    expect(allows({ rules }, 'User')).toBe(false);
  });
});
