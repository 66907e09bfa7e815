import type { OperatorWebhook } from '@capstan-gitops/backstage-plugin-capstan-common';
import { compareText, pathOf } from '../../kubernetes';
import { managerKey } from '../attribution/attribute';
import { isHookFor, workloadsBehind } from '../attribution/ManagerCandidates';
import type { KindedWorkload, ManagerRef } from '../attribution/model';
import type { CrdSummary } from '../kinds/crds';
import type { ServiceVersion } from '../kinds/packages';
import { hookNames, type WebhookClient } from '../kinds/webhooks';
import type { InstallContext } from './installed';

const EXPIRING_MS = 30 * 24 * 3600 * 1000;

const say = (served: OperatorWebhook['served'], servedDetail: string) => ({
  served,
  servedDetail,
});

function readiness(servers: KindedWorkload[]) {
  const ready = servers.find(it => it.status.replicas?.ready);
  const { kind, ...server } = ready ?? servers[0];
  return ready
    ? say('yes', `${kind} ${pathOf(server)} has a ready pod.`)
    : say('no', `${kind} ${pathOf(server)} has no ready pod.`);
}

function serviceOf(client: WebhookClient, context: InstallContext) {
  const { service } = client;
  if (!service) return say('unknown', 'Capstan does not call URLs.');
  const name = `Service ${pathOf(service)}`;
  if (!context.knows(service.namespace))
    return say('unknown', `${name} cannot be read now.`);
  const found = context.evidence.service(service.namespace, service.name);
  if (!found) return say('no', `${name} does not exist.`);
  if (Object.keys(found.declaration.selector).length === 0)
    return say('unknown', `${name} has no selector.`);
  const servers = workloadsBehind(client, context.evidence);
  return servers.length > 0
    ? readiness(servers)
    : say('no', `${name} selects no workload.`);
}

function authorityOf(
  { caBundle }: WebhookClient,
  { expiryOf, now }: InstallContext,
): OperatorWebhook['ca'] {
  if (!caBundle) return { state: 'absent' };
  const expiresAt = expiryOf(caBundle);
  if (!expiresAt) return { state: 'unreadable' };
  const left = Date.parse(expiresAt) - now;
  if (left <= 0) return { state: 'expired', expiresAt };
  return { state: left < EXPIRING_MS ? 'expiring' : 'valid', expiresAt };
}

const targetOf = ({ service, host }: WebhookClient) =>
  service ? pathOf(service) : (host ?? '');

/** The hooks that a package declares, for when the cluster's own cannot be seen. */
function declaredHooks(
  csv: ServiceVersion,
  crds: CrdSummary[],
  { evidence, knows }: InstallContext,
): OperatorWebhook[] {
  return csv.hooks.map(hook => {
    const target = `${csv.namespace}/${hook.deployment}`;
    const servers = evidence
      .workloads({ namespace: csv.namespace })
      .filter(it => it.name === hook.deployment);
    const seen =
      servers.length > 0
        ? readiness(servers)
        : say('no', `Deployment ${target} does not exist.`);
    return {
      type: hook.type,
      name: hook.name,
      crds: crds.filter(crd => hookNames(hook, crd)).map(crd => crd.name),
      failurePolicy: hook.failurePolicy,
      target: `${target}-service`,
      ...(knows(csv.namespace)
        ? seen
        : say('unknown', `Deployment ${target} cannot be read now.`)),
      ca: { state: 'unreadable' },
    };
  });
}

/** The hooks that name an operator's CRDs or that its managers serve, and who serves them. */
export function webhooksOf(
  parts: {
    id: string;
    crds: CrdSummary[];
    managers: ManagerRef[];
    csv?: ServiceVersion;
  },
  context: InstallContext,
): { webhooks: OperatorWebhook[]; servers: KindedWorkload[] } {
  const { id, crds, csv } = parts;
  const managers = new Set(parts.managers.map(managerKey));
  const namespaces = new Set(parts.managers.map(it => it.namespace));
  const webhooks: OperatorWebhook[] = [];
  const servers: KindedWorkload[] = [];
  const localServers = (client: WebhookClient) =>
    client.service && namespaces.has(client.service.namespace)
      ? workloadsBehind(client, context.evidence)
      : [];
  // A hook for all kinds whose server is gone is matched by its Service's name and namespace.
  const hasLostServer = (client: WebhookClient) =>
    client.service !== undefined &&
    namespaces.has(client.service.namespace) &&
    client.service.name.includes(id) &&
    localServers(client).length === 0;
  const add = (
    hook: Pick<OperatorWebhook, 'type' | 'name' | 'failurePolicy'>,
    named: CrdSummary[],
    client: WebhookClient,
  ) => {
    servers.push(...localServers(client));
    webhooks.push({
      type: hook.type,
      name: hook.name,
      crds: named.map(crd => crd.name),
      failurePolicy: hook.failurePolicy,
      target: targetOf(client),
      ...serviceOf(client, context),
      ca: authorityOf(client, context),
    });
  };

  for (const { name, hooks } of context.evidence.webhooks) {
    for (const hook of hooks) {
      const named = crds.filter(crd => isHookFor(name, hook, crd));
      const isOwn =
        named.length > 0 ||
        hasLostServer(hook.client) ||
        localServers(hook.client).some(it => managers.has(managerKey(it)));
      if (isOwn) add(hook, named, hook.client);
    }
  }
  const converted = Map.groupBy(
    crds.filter(crd => crd.conversion),
    ({ conversion }) => `${targetOf(conversion!)} ${conversion!.caBundle}`,
  );
  for (const group of converted.values()) {
    const name = group.length > 1 ? `${group.length} CRDs` : group[0].name;
    const hook = { type: 'conversion', name, failurePolicy: 'Fail' } as const;
    add(hook, group, group[0].conversion!);
  }

  const keyOf = ({ type, name }: OperatorWebhook) => `${type} ${name}`;
  const seen = new Set(webhooks.map(keyOf));
  const promised = csv ? declaredHooks(csv, crds, context) : [];
  webhooks.push(...promised.filter(hook => !seen.has(keyOf(hook))));
  return {
    webhooks: webhooks.sort((a, b) => compareText(keyOf(a), keyOf(b))),
    servers,
  };
}
