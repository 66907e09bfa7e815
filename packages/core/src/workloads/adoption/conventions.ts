import type { StringMap } from '../../kubernetes';

const words = (text: string) => new Set(text.split(' '));

const DATA_STORES = words(
  'cache database db elasticsearch mariadb memcached mongo mongodb mysql opensearch postgres postgresql rabbitmq redis valkey',
);
const HELPERS = words(
  'beat canary celery consumer consumers cron cronjob job jobs migrate migration migrations primary scheduler sidekiq worker workers',
);
const FRONTS = words('api app backend frontend server service ui web');
/** `dev-portal` and `qa-tools` are names, so the first few mark an environment only at the end. */
const WEAK_ENVIRONMENTS = words('dev development qa stage');
const ENVIRONMENTS = words(
  'dev development qa stage preprod prod production staging stg uat',
);
/** The first is what `helm template` calls a release that was given no name. */
const UNNAMED_RELEASES = words('release-name default main app');

const isRole = (word: string) => DATA_STORES.has(word) || HELPERS.has(word);

export const isEnvironment = (name: string) => ENVIRONMENTS.has(name);

export const recommendedLabel = (labels: StringMap, key: string) =>
  labels[`app.kubernetes.io/${key}`]?.toLowerCase() || undefined;

export const isPrefixed = (name: string, prefix: string) =>
  `${name}-`.startsWith(`${prefix}-`);

/** The name of the Helm chart, without its version. */
export function chartOf(labels: StringMap): string | undefined {
  return (labels['helm.sh/chart'] ?? labels.chart)?.replace(/-v?\d+\..*/, '');
}

/** Nothing for a release whose name says only where it runs. */
export function releaseOf(
  labels: StringMap,
  places: string[],
): string | undefined {
  const older = labels.heritage ? labels.release?.toLowerCase() : undefined;
  const release = recommendedLabel(labels, 'instance') ?? older ?? '';
  const isUnnamed =
    UNNAMED_RELEASES.has(release) ||
    isEnvironment(release) ||
    places.includes(release);
  return (!isUnnamed && release) || undefined;
}

/** Whether a name, such as `web` or `worker`, says only what part of a service it is. */
export const isGeneric = (name: string) => FRONTS.has(name) || isRole(name);

/** Whether a name can stand for a service without its namespace. */
export const isTelling = (name: string) =>
  !isGeneric(name) && !isEnvironment(name) && !UNNAMED_RELEASES.has(name);

export const isHelper = (name: string) => HELPERS.has(name);

/** Whether a name or label says that a workload is a service's worker, job or store. */
export function soundsSupporting(name: string, labels: StringMap): boolean {
  const [first, ...rest] = name.split('-');
  const component = recommendedLabel(labels, 'component')?.split('-') ?? [];
  return (
    DATA_STORES.has(first) ||
    // `job-board` is a service.
    (rest.length > 0 ? rest : [first]).some(isRole) ||
    isRole(component.at(-1) ?? '')
  );
}

/** The names of the services that `orders-redis-master` or `redis-orders` may support, the likeliest first. */
export function supportedNames(name: string): string[] {
  const parts = name.split('-');
  const prefixes = parts.map((_, at) => parts.slice(0, at).join('-'));
  const rest = DATA_STORES.has(parts[0]) ? parts.slice(1).join('-') : '';
  return [...prefixes.reverse(), rest].filter(Boolean);
}

/** `orders`, for `orders-worker`, `orders-web` and `ordersservice`. */
export function stemOf(name: string): string {
  const parts = name.split('-');
  const role = parts.findIndex((word, at) => at > 0 && isRole(word));
  if (role > 0) return parts.slice(0, role).join('-');
  return name.replace(/(?<=.)(-?(service|svc)|-(web|api|app|server))$/, '');
}

/**
 * `orders`, for `orders-staging`: one service has a release in each environment.
 *
 * @param places - The workload's own cluster and environment.
 */
export function withoutEnvironment(name: string, places: string[]): string {
  const suffix = [...places, ...ENVIRONMENTS].find(it =>
    name.endsWith(`-${it}`),
  );
  if (suffix)
    return withoutEnvironment(name.slice(0, -suffix.length - 1), places);
  const prefix = [...places, ...ENVIRONMENTS].find(
    it =>
      name.startsWith(`${it}-`) &&
      /[a-z]/.test(name[it.length + 1] ?? '') &&
      (places.includes(it) || !WEAK_ENVIRONMENTS.has(it)),
  );
  return prefix ? name.slice(prefix.length + 1) : name;
}
