import {
  componentEntityV1alpha1Validator,
  FieldFormatEntityPolicy,
  SchemaValidEntityPolicy,
} from '@backstage/catalog-model';
import fc from 'fast-check';
import {
  catalogOf,
  declared,
  messagesOf,
  modelCatalog,
  settingsWith,
} from './__testUtils__/modelCatalog';
import { WORKLOAD_KEYS } from './annotations/farm';
import { workloadKinds } from '../providers/workloadKinds';
import { matchesPattern, parseName } from './names';

const cart = (keys, options?) =>
  catalogOf([declared('shop/web', { component: 'cart', ...keys })], options)[
    'component:default/cart'
  ];

describe('annotations as people type them', () => {
  const tidy = {
    owner: 'payments',
    tags: 'go,grpc',
    'depends-on': 'a,resource:b',
    lifecycle: 'experimental',
  };

  it.each([
    [
      'spaces and CRLF',
      {
        owner: ' payments\r\n',
        tags: 'go\r\ngrpc\r\n',
        'depends-on': ' a , resource: b ,',
      },
    ],
    [
      'a byte order mark',
      { owner: '\uFEFFpayments\u200B', component: '\uFEFFcart' },
    ],
    [
      'letter case',
      {
        component: 'Cart',
        owner: 'Group:Default/PAYMENTS',
        tags: 'Go,GRPC',
        lifecycle: 'Experimental',
      },
    ],
    [
      'JSON and YAML lists',
      { tags: '["go", "grpc"]', 'depends-on': '- a\n- resource:b' },
    ],
    ['brackets and repeats', { tags: '[go, grpc, go]' }],
    ['blank values', { system: '', title: '  ' }],
  ])('%s change nothing', (_, typed) => {
    expect(cart({ ...tidy, ...typed })).toEqual(cart(tidy));
  });

  it('reads a key in any spelling, and reports two that disagree', () => {
    expect(cart({ 'Farm.IO/DependsOn': 'a' }).spec.dependsOn).toEqual([
      'component:default/a',
    ]);
    const twice = cart({ owner: 'a', Owner: 'b' });
    expect(twice.spec.owner).toBe('group:default/a');
    expect(messagesOf(twice)).toEqual([
      expect.stringContaining(
        'farm.io/Owner: It is another spelling of farm.io/owner',
      ),
    ]);
  });

  it.each([
    ['https://a.example/x?a=1,2', [{ url: 'https://a.example/x?a=1,2' }]],
    [
      'https://a.example/, https://b.example/',
      [{ url: 'https://a.example/' }, { url: 'https://b.example/' }],
    ],
    [
      'Logs, all | https://a.example/\r\nB|https://b.example/',
      [
        { title: 'Logs, all', url: 'https://a.example/' },
        { title: 'B', url: 'https://b.example/' },
      ],
    ],
    [
      'A|https://a.example/, B|https://b.example/',
      [
        { title: 'A', url: 'https://a.example/' },
        { title: 'B', url: 'https://b.example/' },
      ],
    ],
    [
      '{"url": "https://a.example/", "icon": "dashboard", "x": 1}',
      [{ url: 'https://a.example/', icon: 'dashboard' }],
    ],
  ])('reads the links %j', (links, expected) => {
    expect(cart({ links }).metadata.links).toEqual(expected);
  });
});

describe('bad annotations', () => {
  it.each([
    [
      { owner: 'Team A' },
      'farm.io/owner: A value was changed to "group:default/team-a"',
    ],
    [{ owner: 'api:orders' }, 'farm.io/owner: A value was dropped'],
    [{ ownr: 'payments' }, 'farm.io/ownr: The key has no meaning here'],
    [{ links: '[{"url": ' }, 'farm.io/links: A value was dropped'],
    [{ tags: 'a,'.repeat(5000) }, 'longer than 8192 characters'],
    [{ tags: 'a,'.repeat(101) }, 'Only the first 100 of 101'],
  ])('explains %#', (keys, message) => {
    expect(messagesOf(cart(keys))).toEqual([expect.stringContaining(message)]);
  });

  it.each([
    ['links', 'db|postgres://db/cart?password=hunter2', 'hunter2'],
    ['depends-on', 'a:b:hunter2,a:c:hunter2', 'hunter2'],
    ['owner', 'api:hunter2', 'hunter2'],
    ['catalog-url', 'ftp://git.example/x?token=hunter2', 'git.example'],
    [
      'catalog-url',
      'https://sam:hunter2@git.example/x',
      '"https://git.example/x" was dropped',
    ],
  ])(
    'keeps a rejected %s for its team, out of the catalog',
    (key, value, kept) => {
      const { index, sync } = modelCatalog();
      const { object, declaration } = declared('shop/web', {
        component: 'cart',
        [key]: value,
      });
      index.set(object, declaration);
      const entity = sync()['component:default/cart'];
      expect(messagesOf(entity)).toEqual([
        expect.stringContaining(`farm.io/${key}: A value was dropped`),
      ]);
      expect(JSON.stringify(entity)).not.toContain('hunter2');
      expect(index.claimBy(object).problems[0].message).toContain(kept);
    },
  );

  it('keeps a description from becoming a link, an image or HTML', () => {
    expect(
      cart({ description: 'p95 < 5 ms [beta]' }).metadata.description,
    ).toBe('p95 < 5 ms [beta]');
    expect(
      cart({ description: '![x](https://a.example) \\<img src=x>' }).metadata
        .description,
    ).toBe('!\\[x\\](https://a.example) \\\\\\<img src=x>');
  });

  it.each([
    ['as a label', { metadata: { labels: { 'farm.io/component': 'cart' } } }],
    [
      'on the pod template',
      {
        spec: {
          template: {
            metadata: { annotations: { 'farm.io/component': 'cart' } },
          },
        },
      },
    ],
  ])('points out a component key %s', (place, raw) => {
    const { declaration } = workloadKinds(settingsWith())
      .find(({ kind }) => kind === 'Deployment')
      .project(raw);
    const { index } = modelCatalog();
    index.set(declared('shop/web').object, declaration);
    expect([...index.annotationProblems()]).toMatchObject([
      { message: `It has no effect ${place}.` },
    ]);
  });

  it("keeps a custom resource's invalid labels out of the selector", () => {
    const selector = { app: 'web', tier: 'a\0b', 'x,y': 'z', zone: 'a),b' };
    const { metadata } = catalogOf([
      declared(
        'shop/web',
        { component: 'cart' },
        { kind: 'Rollout', selector, labels: {} },
      ),
    ])['component:default/cart'];
    expect(metadata.annotations['backstage.io/kubernetes-label-selector']).toBe(
      'app=web',
    );
  });

  it('always gives an entity that the catalog accepts, with no placeholder in it', async () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 12 }),
      fc.constantFrom(
        ':',
        '/',
        ',',
        '\n',
        '-',
        '.',
        '=',
        'x'.repeat(70),
        'https://a.example/',
        '$text=x',
        '[{"$text":"x"}]',
        '{"url":"https://a.example","icon":"a b"}',
      ),
    );
    const text = fc.array(piece, { maxLength: 4 }).map(parts => parts.join(''));
    const keys = [
      ...WORKLOAD_KEYS.filter(key => key !== 'ignore'),
      ...[
        'name',
        'backstage-namespace',
        'backstage-tags',
        'component-annotations',
      ].map(key => `terasky.backstage.io/${key}`),
    ];
    const schemaPolicy = new SchemaValidEntityPolicy();
    let checked = 0;
    await fc.assert(
      fc.asyncProperty(
        fc.dictionary(fc.constantFrom(...keys), text),
        text,
        async (annotations, cluster) => {
          for (const { status, ...entity } of Object.values(
            catalogOf([declared('shop/web', annotations, { cluster })], {
              terasky: {},
            }),
          )) {
            await schemaPolicy.enforce(entity);
            await new FieldFormatEntityPolicy().enforce(entity);
            expect(await componentEntityV1alpha1Validator.check(entity)).toBe(
              entity.kind === 'Component',
            );
            expect(JSON.stringify(entity)).not.toMatch(/[{,]"\$/);
            checked++;
          }
        },
      ),
      { seed: 1, numRuns: 400 },
    );
    expect(checked).toBeGreaterThan(400);
  });
});

describe('names', () => {
  // Users' entities have these names, so they may never change.
  it.each([
    ['Café Orders', 'cafe-orders'],
    ['_cart_', 'cart'],
    ['a'.repeat(70), `${'a'.repeat(54)}-5904740b`],
    ['shop-注文', 'shop-becb3fb1'],
  ])('%s becomes %s', (raw, value) => {
    expect(parseName(raw)).toEqual({ value, corrected: true });
  });

  it('matches wildcards as a regular expression would', () => {
    const of = (...units: string[]) =>
      fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
    fc.assert(
      fc.property(of('a', 'b', '*'), of('a', 'b'), (pattern, name) => {
        expect(matchesPattern([pattern], name)).toBe(
          new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(name),
        );
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('the TeraSky mode', () => {
  const typed = keys =>
    Object.fromEntries(
      Object.entries(keys).map(([key, value]) => [
        `terasky.backstage.io/${key}`,
        value,
      ]),
    );

  it('takes only workloads that opt in, when told to', () => {
    const objects = [
      declared('shop/in', typed({ 'add-to-catalog': 'false' })),
      declared('shop/out'),
    ];
    const catalog = catalogOf(objects, {
      terasky: {
        onlyIngestAnnotatedResources: true,
        excludedNamespaces: ['shop'],
      },
    });
    expect(Object.keys(catalog)).toEqual([
      'component:default/in',
      'system:default/shop',
    ]);
  });

  it("inherits the Namespace's owner only when told to", () => {
    const objects = [
      declared('shop', typed({ owner: 'retail' }), { kind: 'Namespace' }),
      declared('shop/web'),
    ];
    const ownerWith = terasky =>
      catalogOf(objects, { terasky })['component:default/web'].spec.owner;
    expect(ownerWith({})).toBe('group:default/kubernetes-auto-ingested');
    expect(ownerWith({ inheritOwnerFromNamespace: true })).toBe(
      'group:default/retail',
    );
  });

  it('passes on no NUL, and no two keys that differ only in letter case, which the catalog cannot store', () => {
    const listing = (path, list, born) =>
      declared(path, typed({ 'component-annotations': list }), { born });
    const entity = catalogOf(
      [
        listing('shop/web', 'a.example/tier=old,a.example/nul=a\0b', 0),
        listing(
          'shop-eu/web',
          'a.example/Tier=new,backstage.io/Kubernetes-Label-Selector=a=b',
          1,
        ),
      ],
      { terasky: {} },
    )['component:default/web'];
    expect(
      Object.entries(entity.metadata.annotations).filter(([key]) =>
        /example|selector/i.test(key),
      ),
    ).toEqual([
      ['a.example/tier', 'old'],
      ['backstage.io/Kubernetes-Label-Selector', 'a=b'],
    ]);
    expect(messagesOf(entity)).toContainEqual(
      expect.stringMatching(/component-annotations: A value was dropped/),
    );
  });

  it('passes on entity annotations, but none that the catalog manages or that is no web link', () => {
    const keys = typed({
      'backstage-namespace': 'eu',
      'source-code-repo-url': 'https://git.example/shop',
      'techdocs-path': 'docs',
      'provides-api-from-url': 'http://web/openapi',
      'component-annotations':
        'a.example/query=x=1\nbackstage.io/managed-by-location=url:https://a.example,backstage.io/view-url=javascript:x,capstan/placements=x',
    });
    const entity = catalogOf([declared('shop/web', keys)], { terasky: {} })[
      'component:eu/web'
    ];
    expect(entity.metadata.annotations).toMatchObject({
      'a.example/query': 'x=1',
      'backstage.io/source-location': 'url:https://git.example/shop',
      'backstage.io/techdocs-ref':
        'url:https://git.example/shop/blob/main/docs',
    });
    expect(
      Object.keys(entity.metadata.annotations).filter(key =>
        /managed-by|view-url/.test(key),
      ),
    ).toEqual([]);
    expect(messagesOf(entity)).toHaveLength(2);
  });
});
