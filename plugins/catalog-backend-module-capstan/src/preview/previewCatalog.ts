import { DEFAULT_NAMESPACE, type Entity } from '@backstage/catalog-model';
import { InputError } from '@backstage/errors';
import {
  readCapstanConfig,
  takeSnapshot,
  type Snapshot,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { isProvidedByCapstan, strayJobKind } from '@capstan-gitops/core';
import type { PlanningServices } from '../LeaderServices';
import { microfrontendSource } from '../microfrontends/microfrontendSource';
import { operatorSource } from '../operators/operatorSource';
import { workloadSource } from '../workloads/workloadSource';
import { CatalogView } from '../writer/CatalogView';
import {
  processorSettingsOf,
  revisionOf,
  stamped,
  type MergedEntity,
} from '../writer/EntityWriter';
import { FactsProcessor } from '../writer/FactsProcessor';
import { emptyCatalog, runningCatalog } from './catalogs';
import { compare, type Scope } from './compare';
import { describeWorkloads } from './describeWorkloads';
import { asRegistered, entitiesNamed, entitiesWithFacts } from './heldEntities';
import { nameRecordsOf } from './nameRecordsOf';
import { OneTimeReader } from './OneTimeReader';
import { planOnce } from './planOnce';
import { problemsIn } from './problemsIn';
import type { Preview, PreviewOptions } from './types';

/** What the writer and then the processor make of a plan. It has the registered entities too. */
async function processed(
  planned: Map<string, MergedEntity>,
  held: Map<string, Entity>,
  { config, sources }: PlanningServices,
): Promise<Map<string, Entity>> {
  const settings = processorSettingsOf(config.workloads);
  const recordOf = async (ref: string) => {
    const merged = planned.get(ref);
    return merged && { ...merged, revision: revisionOf(merged, settings) };
  };
  const processor = new FactsProcessor({ get: recordOf }, [
    workloadSource(config.workloads),
    ...sources,
  ]);
  const entities = new Map<string, Entity>();
  for (const ref of new Set([...planned.keys(), ...held.keys()])) {
    const [record, found] = [await recordOf(ref), held.get(ref)];
    const entity =
      found && !isProvidedByCapstan(found)
        ? asRegistered(found)
        : record?.entity && stamped(record.entity, record.revision);
    if (!entity) continue;
    entity.metadata.namespace ??= DEFAULT_NAMESPACE;
    entities.set(ref, await processor.postProcessEntity(entity, {}, () => {}));
  }
  return entities;
}

/** Manifests stand only for their own namespaces, and a cluster with a failure for nothing. */
function scopeOf(snapshot: Snapshot, { input }: PreviewOptions): Scope {
  const isManifests = 'cluster' in input;
  const isComplete = snapshot.failures().length === 0;
  return {
    isWhole: !isManifests && isComplete,
    knowsKindOf: instance =>
      !isManifests || !!snapshot.infrastructure.instanceKindOf(instance),
    covers: object =>
      isComplete &&
      snapshot.mirror.clusters().some(it => it.name === object.cluster) &&
      (!isManifests ||
        snapshot.graph.components.namespaceOf(object) !== undefined),
  };
}

/**
 * Plans as the elected replica does, and writes nothing. It throws an `InputError`
 * if the config, the kubeconfig or the catalog cannot be used.
 *
 * @public
 */
export async function previewCatalog(
  options: PreviewOptions,
): Promise<Preview> {
  const { logger, urlReader } = options;
  const config = readCapstanConfig(options.config);
  const settings = config.workloads;
  if (!settings.enabled)
    throw new InputError(
      'capstan.workloads.enabled is false, so Capstan would write nothing',
    );
  const fileReader = new OneTimeReader(
    urlReader,
    options.config,
    settings.catalogUrl,
  );
  const running = options.catalog && runningCatalog(options.catalog);
  const catalog = running ?? emptyCatalog(options);
  const view = new CatalogView(catalog, settings.annotationPrefix);
  const withFacts = await entitiesWithFacts(catalog);
  const names = await nameRecordsOf(withFacts, view, settings);

  const snapshot = await takeSnapshot(options.input, config, logger);
  try {
    const jobKind = strayJobKind(settings);
    const strayJobs = jobKind && snapshot.mirror.watch(jobKind);
    const shared = { ...snapshot, config, fileReader, logger, view };
    const services = {
      ...shared,
      sources: [operatorSource(shared), microfrontendSource(shared)],
    };
    const { planned, index, failedSources } = await planOnce(services, {
      snapshot,
      names,
      checksOwners: running !== undefined,
      isAsking: () => running?.isAsking() || fileReader.isReading,
    });
    const unseen = [...planned.keys()].filter(ref => !withFacts.has(ref));
    const held = new Map([
      ...withFacts,
      ...(await entitiesNamed(catalog, unseen)),
    ]);
    const next = await processed(planned, held, services);
    const outcome = { entities: next, graph: snapshot.graph, index, settings };
    return {
      entities: [...next.values()].filter(isProvidedByCapstan),
      problems: problemsIn({ ...outcome, strayJobs }),
      ...describeWorkloads(outcome),
      unread: [
        ...snapshot.failures(),
        ...failedSources.map(id => `The entity source ${id} failed`),
      ],
      ownersChecked: running !== undefined,
      difference: running && compare(held, next, scopeOf(snapshot, options)),
    };
  } finally {
    snapshot.stop();
  }
}
