import type { EntitySource } from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  withMicrofrontendFacts,
  type MicrofrontendFacts,
} from '@capstan-gitops/core/microfrontends';
import { isFactOfOwner } from '../names/factsOfOwner';
import {
  MicrofrontendPlanner,
  type MicrofrontendServices,
} from './MicrofrontendPlanner';

/** Provides Polyfea's classes and microfrontends, and lists each entity's registrations on it. */
export function microfrontendSource(
  services: MicrofrontendServices,
): EntitySource<MicrofrontendFacts> {
  return {
    id: 'microfrontends',
    start: async context =>
      new MicrofrontendPlanner(
        services,
        context,
        await context.openMap('registrations'),
      ),
    factKinds: ['component', 'resource'],
    applyFacts(entity, facts) {
      const members = facts?.members.filter(it =>
        isFactOfOwner(entity, facts.settledFor, [it.tenant]),
      );
      return withMicrofrontendFacts(
        entity,
        members && { members },
        services.config.workloads,
      );
    },
  };
}
