import fc from 'fast-check';
import { refusalToAct } from '../rollouts/rightToAct';
import {
  definition,
  group,
  placementsOf,
  twoTenants,
} from './__testUtils__/tenants';
import { ownerOf } from './entities/facts';

const oneOf = fc.constantFrom;
const NAMES = ['x', 'y', 'x-red', 'x-blue'];
const name = oneOf(...NAMES, 'x', 'x');
const urlOf = team => `https://${team}.example/`;
const teamOf = ({ namespace }) => (namespace[0] === 'r' ? 'red' : 'blue');

/** What a team can do in its own Namespaces and file, with these teams' names. */
function stepsOf(team: string, mentions: string[]) {
  const owner = oneOf(...mentions);
  const path = fc
    .tuple(oneOf('', '2'), oneOf('x', 'y'), oneOf('', '@stg'))
    .map(([n, object, cluster]) => `${team[0]}${n}/${object}${cluster}`);
  const kind = oneOf('Deployment', 'Deployment', 'Service');
  const keys = fc.record(
    {
      component: name,
      owner,
      'shared-with': owner,
      'catalog-url': owner.map(urlOf),
      ...Object.fromEntries(
        ['title', 'tags', 'system', 'depends-on', 'environment', 'ownr'].map(
          key => [key, fc.constant(team)],
        ),
      ),
      'backstage.io/kubernetes-id': fc.constant(team),
    },
    { requiredKeys: [] },
  );
  const entity = fc
    .tuple(oneOf('Component', 'Component', 'API'), name, owner, owner)
    .map(([itsKind, itsName, itsOwner, partner]) =>
      definition(itsKind, itsName, itsOwner, {
        title: team,
        annotations: { 'farm.io/shared-with': partner },
      }),
    );
  const file = fc.uniqueArray(entity, {
    maxLength: 4,
    selector: it => `${it.kind} ${it.metadata.name}`,
  });
  const step = (call, ...args) =>
    fc.record({
      team: fc.constant(team),
      call: oneOf(call),
      args: fc.tuple(...args),
    });
  return fc.oneof(
    { arbitrary: step('apply', path, keys, fc.record({ kind })), weight: 5 },
    { arbitrary: step('remove', path, fc.record({ kind })), weight: 2 },
    { arbitrary: step('write', file), weight: 2 },
  );
}

/** In a Namespace without an owner, a team has to say truly that a workload is its own. */
function sharedStepsOf(team: string) {
  const path = fc
    .tuple(oneOf('x', 'y'), oneOf('', '@stg'))
    .map(([object, cluster]) => `${team[0]}-shared/${object}${cluster}`);
  const keys = fc
    .tuple(name, oneOf({ owner: team }, { 'catalog-url': urlOf(team) }))
    .map(([component, word]) => ({ component, title: team, ...word }));
  return fc.oneof(
    fc.tuple(path, keys).map(args => ({ team, call: 'apply', args })),
    path.map(it => ({ team, call: 'remove', args: [it] })),
    stepsOf(team, [team]).filter(({ call }) => call !== 'write'),
  );
}

const events = oneOf(
  { call: 'restart', args: [] },
  { call: 'wait', args: [61] },
);

const sharedHistory = fc.array(
  fc.oneof(sharedStepsOf('red'), sharedStepsOf('blue'), events),
  { maxLength: 40, size: 'max' },
);

/** Red never mentions blue, so has agreed to nothing. Blue writes anything. */
const history = fc.array(
  fc.oneof(
    { arbitrary: stepsOf('red', ['red', 'red', 'green']), weight: 4 },
    { arbitrary: stepsOf('blue', ['red', 'blue', 'green']), weight: 5 },
    { arbitrary: events, weight: 1 },
  ),
  { maxLength: 40, size: 'max' },
);

const teamsIn = entity =>
  new Set(placementsOf(entity).flatMap(it => (it.guest ? [] : teamOf(it))));

/** An entity without its guests, and without the problems that only say that a name is taken. */
function substanceOf(entity) {
  const { status, metadata, ...rest } = entity ?? { metadata: {} };
  const annotations = {
    ...metadata.annotations,
    'capstan/placements': placementsOf(entity).filter(it => !it.guest),
    'capstan/problems': undefined,
  };
  const problems = (status?.items ?? []).filter(
    ({ problem }) => problem.type !== 'name-taken',
  );
  return { ...rest, metadata: { ...metadata, annotations }, problems };
}

const expectUnchanged = (before, after) => expect(after).toEqual(before);

function expectRedUnchanged(before, after, everBlue: Set<string>) {
  // Where blue called a name green's first and red has agreed, red follows what blue does with it.
  const isJoint = ([ref, entity]) =>
    everBlue.has(ref) &&
    ownerOf(entity) === group('green') &&
    placementsOf(entity).some(it => teamOf(it) === 'red');
  if (Object.entries(before).some(isJoint)) return;
  // Workloads go back to a freed name that their own team's file defines.
  const hasReturned = ({ requested }) =>
    after[requested]?.metadata.title === 'red' &&
    teamsIn(after[requested]).has('red');
  for (const [ref, entity] of Object.entries(before)) {
    if (placementsOf(entity).some(hasReturned)) continue;
    if (teamsIn(entity).has('red') && after[ref] !== entity)
      expect(substanceOf(after[ref])).toEqual(substanceOf(entity));
  }
}

/** Under an owners-only policy, an entity's owner reads all its placements. */
function reachedByBlue(fleet) {
  const isReached = (entity, object) => {
    const stewardship = {
      owner: fleet.index().readingOf(object).owner,
      claim: fleet.index().claimBy(object),
      knowsNamespace: true,
    };
    const refusal = refusalToAct(entity, stewardship, [group('blue')], '');
    // Without an owner, it is the permission on the entity that decides.
    return ownerOf(entity) === group('blue') || (stewardship.owner && !refusal);
  };
  return Object.values(fleet.entities).flatMap(entity =>
    placementsOf(entity).filter(
      object => teamOf(object) === 'red' && isReached(entity, object),
    ),
  );
}

it.each([
  ['their own', history],
  ['shared', sharedHistory],
])(
  "lets neither of two tenants in %s Namespaces change the other's entities, or reach its workloads, through restarts",
  (where, histories) => {
    fc.assert(
      fc.property(histories, fc.boolean(), (steps, adoption) => {
        const fleet = twoTenants({ adoption });
        const defined = where === 'shared' ? NAMES : [];
        for (const team of ['red', 'blue', 'green'])
          fleet.write(
            team,
            ...defined.map(it =>
              definition('Component', it, team, { title: team }),
            ),
          );
        const everBlue = new Set<string>();
        for (const { team, call, args } of steps) {
          const before = fleet.entities;
          if (call === 'write') fleet.write(team, ...args[0]);
          else fleet[call](...args);

          if (team === 'blue')
            expectRedUnchanged(before, fleet.entities, everBlue);
          if (call === 'restart') expectUnchanged(before, fleet.entities);
          expect(reachedByBlue(fleet)).toEqual([]);
          for (const [ref, entity] of Object.entries(fleet.entities))
            if (teamsIn(entity).has('blue')) everBlue.add(ref);
        }
      }),
      { seed: 1, numRuns: 300 },
    );
  },
);
