import { startPolicy } from './startPolicy';

it.each([
  { policy: { enabled: false }, workloads: { enabled: true } },
  { policy: { enabled: true }, workloads: { enabled: false } },
])('with %j, nothing is watched and the routes say why', async config => {
  const mirror = { watch: jest.fn(), watchIn: jest.fn(), crds: jest.fn() };
  const httpRouter = { use: jest.fn() };
  startPolicy({ config, mirror, httpRouter });
  for (const method of Object.values(mirror))
    expect(method).not.toHaveBeenCalled();

  const [[router]] = httpRouter.use.mock.calls;
  const errorOf = url =>
    new Promise(done =>
      router({ method: 'GET', url }, {}, error => done(error?.message)),
    );
  for (const url of ['/policy', '/policy/export.csv', '/entities/a/b/c/policy'])
    expect(await errorOf(url)).toContain('capstan.policy.enabled');
  expect(await errorOf('/entities/a/b/c/deployments')).toBeUndefined();
});
