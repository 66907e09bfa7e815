import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import {
  stringifyEntityRef,
  type CompoundEntityRef,
} from '@backstage/catalog-model';
import { NotFoundError } from '@backstage/errors';
import {
  ANNOTATION_DEFINED_KINDS,
  capstanOperatorEventsReadPermission,
  gapsOf,
  isCurrent,
  stalenessOf,
  type ClusterUsage,
  type DefinitionState,
  type Gap,
  type SourceState,
  type UsageResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  knownDefinitionOf,
  type GroupKind,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  affectedBy,
  byEnvironment,
  kindId,
  qualifiedKind,
  readDefinition,
  sortedSet,
} from '@capstan-gitops/core';
import { lastWarningAbout } from './activity';
import { holdersOf } from './ComposedUsage';
import type { DefinitionServices } from './services';
import { usageFor } from './usageFor';

type IsOwn = (kind: GroupKind) => boolean;

function gapsFrom(
  loss: string,
  sources: (SourceState | undefined)[],
  roles: string,
): Gap[] {
  return gapsOf(sources, failing => {
    const what = sortedSet(failing.map(it => it.kind)).join(', ');
    const [{ state, reason = 'It is stale' }] = failing;
    const why =
      state === 'forbidden'
        ? `Capstan may not read ${what}. See deploy/${roles}.yaml.`
        : `${what} cannot be read now. ${reason.replace(/\.$/, '')}.`;
    return { reason: `${loss}: ${why}` };
  });
}

function definitionsIn(
  services: DefinitionServices,
  cluster: string,
  isOwn: IsOwn,
  mayReadEvents: boolean,
): Promise<DefinitionState[]> {
  const { config, infrastructure } = services;
  const found = [...infrastructure.definitions()].flatMap(([provider, kind]) =>
    [...kind.entries(cluster)]
      .map(({ object }) => ({
        object,
        known: knownDefinitionOf(infrastructure, provider, cluster, object),
      }))
      // One that was refused all its kinds has no API of its own to say so.
      .filter(({ object, known }) =>
        (known.kinds.length > 0 ? known : object).kinds.some(isOwn),
      )
      .map(async ({ object, known }) => {
        const { health, phase, message, since } = object.verdict;
        const stale = stalenessOf(
          kind.sources().filter(it => it.cluster === cluster),
        );
        // Crossplane writes no status for an XRD that it refuses.
        const warning =
          health !== 'healthy' && !since && !stale && mayReadEvents
            ? await lastWarningAbout(services, known.object)
            : undefined;
        return {
          kind: kind.spec.kind,
          name: object.name,
          title: provider.title,
          health,
          phase,
          message: health === 'healthy' ? undefined : (warning ?? message),
          since,
          versions: object.kinds[0].versions,
          problems: readDefinition(known, config).problems.map(
            it => `${it.annotation}: ${it.message} ${it.fix}`,
          ),
          stale,
        };
      }),
  );
  return Promise.all(found);
}

/** Answers the Usage tab of a definition's API. */
export async function definitionPage(
  services: DefinitionServices,
  credentials: BackstageCredentials,
  name: CompoundEntityRef,
): Promise<UsageResponse> {
  const { access, composed, config, infrastructure, mirror } = services;
  const entity = await access.readableEntity(credentials, name);
  const entityRef = stringifyEntityRef(entity);
  const kinds = entity.metadata.annotations?.[ANNOTATION_DEFINED_KINDS];
  // The processor vouches for the annotation only on the kinds that it handles.
  if (!kinds || !entityRef.startsWith('api:'))
    throw new NotFoundError(`${entityRef} is not the API of a definition`);
  services.subscriptions.subscribe('operators');
  const isOwn: IsOwn = kind => kinds.split(',').includes(qualifiedKind(kind));
  const instances = await composed.instances(isOwn);
  const holders = holdersOf(instances);
  const usage = await usageFor(services, credentials, instances, holders);
  const mayReadEvents = await access.allows(credentials, {
    permission: capstanOperatorEventsReadPermission,
  });

  const gaps: Gap[] = [];
  const clusters: ClusterUsage[] = [];
  const names = mirror.clusters().map(it => it.name);
  for (const cluster of names.sort(byEnvironment(config.workloads))) {
    const definitions = await definitionsIn(
      services,
      cluster,
      isOwn,
      mayReadEvents,
    );
    const defining = Array.from(infrastructure.definitions().values(), it =>
      it.sourceOf(cluster, ''),
    );
    const own = infrastructure
      .instanceKinds(cluster)
      .filter(it => isOwn(it.defined));
    const sources = own.flatMap(it => it.mirrored.sources());
    const isLimited = mirror
      .clusters()
      .some(it => it.name === cluster && it.namespaces);
    const unread = gapsFrom(
      'Definitions may be old or missing',
      defining,
      isLimited
        ? 'opt-in/infrastructure-definitions-namespaced'
        : 'rbac/infrastructure',
    );
    gaps.push(
      ...(unread.length > 0
        ? unread
        : gapsFrom(
            'Who uses it is not known',
            sources,
            isLimited
              ? 'rbac-namespaced/infrastructure'
              : 'rbac/infrastructure',
          )),
    );
    if (definitions.length === 0) continue;
    const crds = new Set(own.map(it => kindId(it.defined)));
    const { components, hiddenComponents, unattached } = affectedBy(
      new Map([[cluster, crds]]),
      usage,
    );
    clusters.push({
      cluster,
      environment: config.workloads.clusterEnvironments.get(cluster),
      definitions,
      instances: instances.filter(it => it.cluster === cluster).length,
      components,
      hiddenComponents,
      unattached,
      teams: sortedSet(components.flatMap(it => it.owner ?? [])),
      usageKnown:
        (own.length > 0 || infrastructure.knowsInstanceKinds(cluster)) &&
        sources.every(isCurrent),
    });
  }
  return { entityRef, clusters, gaps };
}
