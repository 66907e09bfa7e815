import { parseName } from '../../workloads/names';
import type { ServiceVersion, Subscription } from '../kinds/packages';
import { knownOperatorOfPackage, type BuiltInOperator } from './knownOperators';
import type { KindedWorkload, OperatorIdentity } from './model';

/** Scaffolded projects use these words for a part, so they do not name the product. */
const GENERIC =
  /^(deployment|operator|manager|controller|controller-manager|webhook|server|(cluster)?rolebinding)$/;
export const MANAGER_NAME = /operator|controller|manager/;
const PART_SUFFIX = /-(controller-manager|controller|webhook|system)$/;

/** An operator's id, from any name. */
export function operatorId(name: string): string {
  return parseName(name).value ?? 'unnamed';
}

export function packageIdentity(
  packageName: string,
  about: ServiceVersion['about'] = {},
): OperatorIdentity {
  const known = knownOperatorOfPackage(packageName);
  return {
    ...about,
    id: known?.id ?? operatorId(packageName),
    title: known?.title ?? about.title ?? packageName,
  };
}

export function subscriptionOf(
  { namespace, name, replaces }: ServiceVersion,
  subscriptions: Subscription[],
): Subscription | undefined {
  const local = subscriptions.filter(it => it.namespace === namespace);
  return (
    local.find(it => it.installed === name || it.target === name) ??
    local.find(it => replaces && it.installed === replaces)
  );
}

/** An OLM operator's identity, which is the same for every release of its package. */
export function serviceVersionIdentity(
  csv: ServiceVersion,
  all: { serviceVersions: ServiceVersion[]; subscriptions: Subscription[] },
): OperatorIdentity {
  // During an upgrade, the old release briefly exists without a Subscription that names it.
  const siblings = all.serviceVersions.filter(
    it => it.namespace === csv.namespace && it.packageName === csv.packageName,
  );
  const [subscription] = [csv, ...siblings].flatMap(
    it => subscriptionOf(it, all.subscriptions) ?? [],
  );
  return packageIdentity((subscription ?? csv).packageName, csv.about);
}

/** What a workload is called, the most specific first. */
export function namesOf({
  declaration: { labels },
  ...workload
}: KindedWorkload) {
  return [
    labels['app.kubernetes.io/name'],
    labels['app.kubernetes.io/part-of'],
    workload.runtime?.helmRelease?.split('/')[1],
    workload.name,
    workload.namespace,
  ].filter((name): name is string => Boolean(name));
}

/** @param names - The last two are an object's own name and its namespace. */
export function namedIdentity(names: string[]): OperatorIdentity {
  const name = names.find(it => !GENERIC.test(it)) ?? names.at(-2) ?? '';
  const title = name.replace(PART_SUFFIX, '') || name;
  return { id: operatorId(title), title };
}

/** Whether these are the names of a part of a well-known operator. */
export function resembles(names: string[], known: BuiltInOperator) {
  const word = known.word ?? known.id.split('-')[0];
  return names.some(name => name.toLowerCase().includes(word));
}
