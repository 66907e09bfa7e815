import { serializeError } from '@backstage/errors';
import { startMicrofrontendPortal } from './startPortal';

it('marks its own routes as switched off, and no others', async () => {
  const httpRouter = { use: jest.fn() };
  startMicrofrontendPortal({
    config: { microfrontends: { server: { enabled: false } } },
    httpRouter,
    microfrontends: { isEnabled: false },
  });
  const [[router]] = httpRouter.use.mock.calls;
  const errorOf = route =>
    new Promise(done =>
      router({ method: 'GET', url: `/entities/a/b/c/${route}` }, {}, done),
    );

  for (const route of ['microfrontends', 'microfrontends/explain']) {
    expect(serializeError(await errorOf(route))).toMatchObject({
      name: 'NotFoundError',
      message: expect.stringContaining('capstan.microfrontends.enabled'),
      switchedOff: true,
    });
  }
  expect(await errorOf('deployments')).toBeUndefined();
});

it('refuses to start when the server is enabled but not installed', () => {
  const config = { microfrontends: { server: { enabled: true } } };
  expect(() => startMicrofrontendPortal({ config })).toThrow(
    'Install @capstan-gitops/backstage-plugin-capstan-microfrontend-server',
  );
});
