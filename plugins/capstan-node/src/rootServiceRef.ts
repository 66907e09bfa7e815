import {
  createServiceFactory,
  createServiceRef,
  type RootServiceFactoryOptions,
  type ServiceRef,
} from '@backstage/backend-plugin-api';

/** A service that all plugins of a process share, and that needs no line of set-up. */
export function rootServiceRef<
  T,
  Deps extends Record<string, ServiceRef<unknown, 'root'>>,
>(
  id: string,
  options: Omit<RootServiceFactoryOptions<T, 'singleton', T, Deps>, 'service'>,
): ServiceRef<T, 'root', 'singleton'> {
  const service: ServiceRef<T, 'root', 'singleton'> = createServiceRef<T>({
    id,
    scope: 'root',
    defaultFactory: async () => createServiceFactory({ ...options, service }),
  });
  return service;
}
