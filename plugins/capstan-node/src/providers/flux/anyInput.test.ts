import fc from 'fast-check';
import { Fleet } from './__testUtils__/Fleet';
import {
  appliedBy,
  gitRepository,
  helmChart,
  helmRelease,
  inventory,
  kustomization,
  workload,
} from './__testUtils__/manifests';
import { MAX_PARENTS } from './chain';
import { inventoryId, parseInventoryId } from './inventory';
import { isSameRevision, parseRevision } from './revisions';

const check = property => fc.assert(property, { seed: 1, numRuns: 200 });
const hex = (length: number) =>
  fc.stringMatching(new RegExp(`^[0-9a-f]{${length}}$`));

describe('a revision', () => {
  const ref = fc.stringMatching(/^[a-z0-9][\w.@/-]{0,30}$/);

  it('gives back its ref and hash, in the present and the old format', () =>
    check(
      fc.property(
        fc.option(ref, { nil: undefined }),
        fc.oneof(hex(40), hex(64)),
        (name, hash) => {
          const algorithm = hash.length === 40 ? 'sha1' : 'sha256';
          const present = `${name ? `${name}@` : ''}${algorithm}:${hash}`;
          const old = name ? `${name}/${hash}` : hash;
          expect(parseRevision(present)).toEqual({
            ref: name,
            algorithm,
            hash,
          });
          expect(parseRevision(old)).toEqual({ ref: name, hash });
          expect(isSameRevision(present, old)).toBe(true);
        },
      ),
    ));

  it.each([
    [`refs/heads/fix/a@sha1:${'a'.repeat(40)}`, 'fix/a'],
    [`HEAD/${'a'.repeat(40)}`, undefined],
    ['1.2.3+0123456789ab', '1.2.3+0123456789ab'],
  ])('%s has the ref %s', (text, expected) =>
    expect(parseRevision(text).ref).toBe(expected),
  );

  it('has a hash only if it ends in one', () =>
    check(
      fc.property(
        fc.string(),
        fc.constantFrom('', '@sha1:', '/'),
        fc.oneof(hex(40), fc.string()),
        (...parts) => {
          const { hash = '' } = parseRevision(parts.join(''));
          expect(hash).toMatch(/^[0-9a-f]*$/);
          expect(parts.join('').endsWith(hash)).toBe(true);
        },
      ),
    ));
});

describe('an inventory id', () => {
  it('gives back its object, whose name may hold underscores', () =>
    check(
      fc.property(
        fc.record({
          namespace: fc.stringMatching(/^[a-z-]{0,5}$/),
          name: fc.stringMatching(/^([a-z][_:.]?){1,6}$/),
          group: fc.constantFrom('', 'apps', 'rbac.authorization.k8s.io'),
          kind: fc.constantFrom('Role', 'Deployment'),
        }),
        entry => expect(parseInventoryId(inventoryId(entry))).toEqual(entry),
      ),
    ));

  it('is refused or read without loss', () =>
    check(
      fc.property(fc.stringMatching(/^[ab_]{0,10}$/), id => {
        const entry = parseInventoryId(id);
        expect(entry ? inventoryId(entry) : id).toBe(id);
        expect(entry && id.split('_').length < 4).toBeFalsy();
      }),
    ));
});

it('follows the parents that confirm their labels, each once, in any graph', () => {
  const SIZE = MAX_PARENTS + 5;
  const node = fc.record({
    isRelease: fc.boolean(),
    parent: fc.oneof(
      { weight: 5, arbitrary: fc.constant('next') },
      fc.nat(SIZE),
    ),
    isListed: fc.nat(9).map(Boolean),
  });
  check(
    fc.property(fc.array(node, { minLength: SIZE, maxLength: SIZE }), nodes => {
      const parentOf = at =>
        nodes[at].parent === 'next' ? at + 1 : nodes[at].parent;
      const kindOf = at =>
        nodes[at].isRelease ? 'HelmRelease' : 'Kustomization';
      const labelsOf = at =>
        appliedBy(`shop/n${at}`, nodes[at]?.isRelease ? 'helm' : 'kustomize');
      const objects = nodes.map(({ isRelease }, at) => {
        const children = nodes.flatMap(({ isListed }, child) =>
          isListed && parentOf(child) === at
            ? `${kindOf(child)}/shop/n${child}`
            : [],
        );
        return (isRelease ? helmRelease : kustomization)(`shop/n${at}`, {
          metadata: { labels: labelsOf(parentOf(at)) },
          status: { inventory: inventory('Deployment/shop/cart', ...children) },
        });
      });
      const walked = new Set([0]);
      for (const at of walked)
        if (nodes[at].isListed && parentOf(at) < SIZE) walked.add(parentOf(at));

      const { chain } = new Fleet(objects).read(
        workload('shop/cart', labelsOf(0)),
      ).status;
      expect(
        chain.filter(it => it.role === 'parent').map(it => it.name),
      ).toEqual([...walked].slice(1, MAX_PARENTS + 1).map(at => `n${at}`));
    }),
  );
});

it('reads objects in which any field has any value', () => {
  const pathsIn = value =>
    Object.entries(typeof value === 'object' ? value : {}).flatMap(
      ([key, child]) => [[key], ...pathsIn(child).map(path => [key, ...path])],
    );
  const samples = () => [
    kustomization('shop/cart'),
    helmRelease('shop/cart'),
    gitRepository('shop/ops'),
    helmChart('shop/shop-cart'),
  ];
  const paths = pathsIn(samples()).filter(([, part]) =>
    ['spec', 'status'].includes(part),
  );
  check(
    fc.property(
      fc.constantFrom(...paths),
      fc.jsonValue({ maxDepth: 2 }),
      (path, value) => {
        const objects = structuredClone(samples());
        path.slice(0, -1).reduce((parent, key) => parent[key], objects)[
          path.at(-1)
        ] = value;
        const fleet = new Fleet([...samples(), ...objects]);
        for (const tool of ['kustomize', 'helm']) {
          const { status, unmatched } = fleet.read(
            workload('shop/cart', appliedBy('shop/cart', tool)),
          );
          expect(status?.health ?? unmatched).toEqual(expect.any(String));
        }
      },
    ),
  );
});
