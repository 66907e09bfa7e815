import type {
  PlacementRoute,
  PlacementUrl,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { byKeys, type Exposure } from '../kubernetes';
import { addressOf } from './addressOf';
import { balancerEntrances } from './balancerEntrances';
import { gatewayEntrances, type GatewayLookup } from './gatewayEntrances';
import type { HttpRoute, ReferenceGrant } from './gatewayKinds';
import type { DirectRoute, Entrance, Route, Rule } from './model';

export const MAX_URLS = 50;

/** What one cluster holds. Whatever takes no namespace is of the placement's own. */
export interface RouteLookup extends GatewayLookup {
  service(name: string): Exposure | 'missing' | 'unknown';
  ingresses(): readonly DirectRoute[];
  openShiftRoutes(): readonly DirectRoute[];
  grants(): readonly ReferenceGrant[];
  httpRoutes(namespace: string): readonly HttpRoute[];
}

/** A placement, with the names of the Services that lead to it. */
export interface Served {
  namespace: string;
  name: string;
  services: string[];
  /** Other Services, which lead only to a release on trial. */
  canaries?: string[];
}

export interface FoundUrls {
  urls: PlacementUrl[];
  unlinked: PlacementRoute[];
  /** Whether there are more than {@link MAX_URLS} of both together. */
  isCut: boolean;
}

type Found = PlacementRoute & { url?: string };

function backendProblem(rule: Rule, lookup: RouteLookup): string | undefined {
  const service = lookup.service(rule.service);
  if (service === 'missing') return `Service ${rule.service} does not exist.`;
  const wanted = rule.port ?? rule.targetPort;
  if (service === 'unknown' || wanted === undefined) return undefined;
  const hasPort = service.ports.some(({ name, port, targetPort = port }) => {
    if (typeof wanted === 'string') return name === wanted;
    if (rule.port !== undefined) return port === wanted;
    // Only the pods know the number of a named port.
    return targetPort === wanted || typeof targetPort === 'string';
  });
  // An ExternalName Service needs no ports.
  return hasPort || service.ports.length === 0
    ? undefined
    : `Service ${rule.service} has no port ${wanted}.`;
}

function* everyUrl(served: Served, lookup: RouteLookup): Iterable<Found> {
  const { namespace, services } = served;

  /** A missing Service selects nothing, so only a name can tell which workload it was for. */
  const leadsHere = (route: Route, rule: Rule) =>
    rule.namespace === namespace &&
    (services.includes(rule.service) ||
      (route.namespace === namespace &&
        [rule.service, route.name].includes(served.name) &&
        lookup.service(rule.service) === 'missing'));

  function* urlsOf(kind: string, route: Route, rule: Rule, at: Entrance[]) {
    const broken = backendProblem(rule, lookup);
    for (const entrance of at)
      yield {
        ...addressOf(entrance, rule),
        kind,
        name: route.name,
        namespace: route.namespace === namespace ? undefined : route.namespace,
        problem:
          [entrance.problem, broken].filter(Boolean).join(' ') || undefined,
      };
  }

  const direct = {
    Ingress: lookup.ingresses(),
    Route: lookup.openShiftRoutes(),
  };
  for (const [kind, routes] of Object.entries(direct))
    for (const route of routes)
      for (const rule of route.rules)
        if (leadsHere(route, rule))
          yield* urlsOf(kind, route, rule, rule.entrances);

  for (const name of services) {
    const service = lookup.service(name);
    if (typeof service === 'string') continue;
    for (const entrance of balancerEntrances(service)) {
      const address = addressOf(entrance, { path: '/' });
      yield { ...address, kind: 'Service', name, problem: entrance.problem };
    }
  }

  // Routes are sought only where a grant points, so no other team can put a link here.
  const grants = lookup.grants();
  for (const from of new Set([namespace, ...grants.flatMap(it => it.from)])) {
    const isGranted = ({ service }: Rule) =>
      from === namespace ||
      grants.some(
        it =>
          it.from.includes(from) && (it.services?.includes(service) ?? true),
      );
    for (const route of lookup.httpRoutes(from)) {
      const rules = route.rules.filter(
        it => leadsHere(route, it) && isGranted(it),
      );
      const at = rules.length > 0 ? gatewayEntrances(route, lookup) : [];
      for (const rule of rules) yield* urlsOf('HTTPRoute', route, rule, at);
    }
  }
}

/** A rollout controller copies a route to send a share of its traffic to the canary. That is no second address. */
function* withCanaries(served: Served, lookup: RouteLookup): Iterable<Found> {
  const labels = new Set<string>();
  for (const found of everyUrl(served, lookup)) {
    labels.add(found.label);
    yield found;
  }
  const { canaries: services = [] } = served;
  if (services.length === 0) return;
  for (const found of everyUrl({ ...served, services }, lookup))
    if (!labels.has(found.label)) yield found;
}

/** Where a placement is served, and the routes to it that give no link. */
export function findUrls(served: Served, lookup: RouteLookup): FoundUrls {
  const distinct = new Map<string, Found>();
  let isCut = false;
  for (const found of withCanaries(served, lookup)) {
    const { kind, namespace, name, url, label } = found;
    const key = [kind, namespace, name, url ?? `text ${label}`].join(' ');
    isCut = !distinct.has(key) && distinct.size === MAX_URLS;
    if (isCut) break;
    // Of two ways to one address, a broken one is the news.
    if (!distinct.get(key)?.problem) distinct.set(key, found);
  }
  const all = [...distinct.values()].sort(
    byKeys(it => [
      Boolean(it.problem),
      it.kind === 'Service',
      !it.url?.startsWith('https:'),
      it.label,
    ]),
  );
  return {
    urls: all.flatMap(({ url, ...rest }) => (url ? { url, ...rest } : [])),
    unlinked: all.flatMap(({ url, ...rest }) => (url ? [] : rest)),
    isCut,
  };
}
