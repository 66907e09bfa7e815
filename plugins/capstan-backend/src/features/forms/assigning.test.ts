import { missingToAssign } from './access';

const ASSIGN = 'capstan.form.assign';

it.each([
  ['allows everything', true, [], undefined],
  ['refuses everything', false, [], ASSIGN],
  ['allows only this', false, [ASSIGN], undefined],
  ['refuses only this', true, [ASSIGN], ASSIGN],
  [
    'knows only who reads',
    true,
    ['capstan.entity.read'],
    'capstan.entity.read',
  ],
  ['knows only who acts', true, ['capstan.rollout.act'], 'capstan.rollout.act'],
  [
    'knows only the catalog',
    true,
    ['catalog.entity.delete'],
    'catalog.entity.delete',
  ],
])('asks a policy that %s', async (_title, byDefault, exceptions, lacking) => {
  const allows = async (_, { permission }) =>
    byDefault !== exceptions.includes(permission.name);
  expect(await missingToAssign({ allows }, {}, 'group:default/payments')).toBe(
    lacking,
  );
});
