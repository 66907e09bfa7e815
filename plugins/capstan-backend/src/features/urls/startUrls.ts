import {
  isKind,
  type Gap,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { findUrls, MAX_URLS, objectKey } from '@capstan-gitops/core';
import type { SharedServices } from '../../services/SharedServices';
import { addToPlacements } from '../../workloads/addToPlacements';
import { borrowedBy } from '../../workloads/borrowedBy';
import { withPrimary } from '../../workloads/primaries';
import { servicesSelecting } from '../../workloads/selection';
import { Routes } from './Routes';

const PART = { part: 'urls', title: 'URLs' };

/** Shows on each placement where it is served. */
export function startUrls(services: SharedServices): void {
  const { config, graph } = services;
  if (!config.urls.enabled || !config.workloads.enabled) return;
  const routes = new Routes(services);

  addToPlacements(services, PART, placed => {
    const { object, workload, guest } = placed;
    if (!workload) return undefined;
    const { cluster, namespace, name } = object;
    const isService = isKind(object, 'Service');
    const parts = isService
      ? []
      : [withPrimary(graph, object), borrowedBy(placed) ?? []].flat();
    const inFront = isService
      ? [object]
      : parts.flatMap(it => servicesSelecting(graph, it));
    const names = [...new Set(inFront.map(it => it.name))];
    const { lookup, keys, sources, unwatched } = routes.readerFor(
      object,
      names,
    );
    const primary = graph.primaryOf(object);
    const serving =
      primary && servicesSelecting(graph, primary).map(it => it.name);
    const canaries = serving && names.filter(it => !serving.includes(it));
    const served = { namespace, name, services: serving ?? names, canaries };
    const found = findUrls(served, lookup);

    // Another team writes a guest's routes, and must not put links on this team's page.
    const urls = guest ? [] : found.urls;
    const unlinked = [
      ...(guest ? found.urls.map(({ url: _, ...route }) => route) : []),
      ...found.unlinked,
    ];
    const gaps: Gap[] = [];
    if (found.isCut) {
      const reason = `Only ${MAX_URLS} of its addresses are shown.`;
      gaps.push({ ...PART, type: 'truncated', cluster, reason });
    }
    if (unwatched.size > 0 && names.length > 0) {
      const reason = `Capstan does not watch ${[...unwatched].join(', ')} in ${cluster}. Routes there are missing, and a Gateway there is taken to serve https.`;
      gaps.push({ ...PART, type: 'unavailable', cluster, reason });
    }
    return {
      fields: {
        urls,
        unlinkedRoutes: unlinked.length > 0 ? unlinked : undefined,
      },
      keys: [...keys, ...parts.map(objectKey)],
      sources,
      gaps,
    };
  });
}
