import { ownerMismatches } from './ownerMismatch';
import { refusalToAct, responsibleOwnerOf } from './rightToAct';

describe('the right to act on a placement', () => {
  const URL = 'https://git.example/cart.yaml';
  const entity = (origin, location = origin) => ({
    kind: 'Component',
    metadata: {
      name: 'cart',
      annotations: {
        'backstage.io/managed-by-origin-location': origin,
        'backstage.io/managed-by-location': location,
      },
    },
    spec: { owner: 'retail' },
  });
  const git = entity(`url:${URL}`);
  const derived = entity('capstan:clusters');
  const fromFile = entity('capstan:clusters', `url:${URL}`);
  const claim = (rest = {}) => ({
    entityRef: 'component:default/cart',
    linkedBy: 'annotation',
    own: {},
    inherited: {},
    defaults: { owner: 'group:default/shop' },
    ...rest,
  });
  const RETAIL = 'group:default/retail';
  const ownedByRetail = {
    owner: RETAIL,
    claim: claim({ own: { owner: RETAIL } }),
  };

  it.each([
    ['its own owner', derived, ownedByRetail, true],
    [
      'its own owner, whatever the Namespace',
      derived,
      { ...ownedByRetail, knowsNamespace: false },
      true,
    ],
    ['another owner', git, { owner: 'group:default/x', claim: claim() }, false],
    [
      'an inherited owner that may be old',
      git,
      { owner: RETAIL, claim: claim(), knowsNamespace: false },
      false,
    ],
    [
      'no owner, as far as is known',
      git,
      { claim: claim(), knowsNamespace: false },
      false,
    ],
    ["Git's owner", git, { claim: claim() }, true],
    ["another placement's owner", derived, { claim: claim() }, false],
    [
      'its own default owner',
      derived,
      { claim: claim({ defaults: { owner: RETAIL } }) },
      true,
    ],
    [
      'the owner in its own file',
      fromFile,
      { claim: claim({ own: { catalogUrl: URL } }) },
      true,
    ],
    [
      "the owner in another placement's file",
      fromFile,
      { claim: claim({ own: { catalogUrl: `${URL}2` } }) },
      false,
    ],
    ['a selector in Git', git, {}, false],
    [
      'registering the name that it was adopted under',
      git,
      { claim: claim({ linkedBy: 'adoption' }) },
      false,
    ],
    ["a host's owner", git, { claim: claim({ guest: true }) }, false],
    ['a selector on another placement', derived, {}, false],
    ["a selector in another placement's file", fromFile, {}, false],
    [
      "a selector for another entity's workload",
      git,
      { claim: claim({ entityRef: 'component:default/till' }) },
      false,
    ],
  ])('by %s', (_, owned, stewardship, isGranted) => {
    const refusal = refusalToAct(
      owned,
      { knowsNamespace: true, ...stewardship },
      [RETAIL],
      'farm.io',
    );
    expect(refusal === undefined).toBe(isGranted);
  });

  describe('after a handover in a catalog-info file alone', () => {
    const OLD = 'group:default/old';
    const object = { kind: 'Rollout' };
    const inherited = { owner: OLD };

    it.each([
      ['that it names', fromFile, { catalogUrl: URL }, RETAIL],
      [
        'that it names, beside an owner',
        fromFile,
        { catalogUrl: URL, owner: OLD },
        OLD,
      ],
      ['that anyone may have registered', git, {}, OLD],
    ])('%s', (_, owned, own, steward) => {
      const held = {
        owner: OLD,
        claim: claim({ object, own, inherited }),
        knowsNamespace: true,
      };
      const refusalOf = team => refusalToAct(owned, held, [team], 'farm.io');
      expect(responsibleOwnerOf(owned, held)).toBe(steward);
      expect(refusalOf(steward)).toBeUndefined();
      expect(refusalOf(RETAIL) === undefined).toBe(steward === RETAIL);
      expect(refusalOf('group:default/x')).toBe(
        `Ask its owner, ${steward.split('/')[1]}, to act on this rollout.`,
      );
      expect(ownerMismatches(owned, [held.claim], 'farm.io')).toMatchObject([
        {
          fix: expect.stringContaining(
            `Set farm.io/owner to ${RETAIL} on the Rollout`,
          ),
        },
      ]);
    });

    it('is no problem once the Namespace agrees', () => {
      const agreeing = claim({ object, inherited: { owner: RETAIL } });
      expect(ownerMismatches(fromFile, [agreeing], 'farm.io')).toEqual([]);
    });
  });
});
