import { text } from 'node:stream/consumers';
import type { AdminClient } from '../../kubernetes/AdminClient';
import type { ObjectRef } from '../../kubernetes/objects';
import { serve } from '../../support/ports';
import { CANARIES, type Canary, type Deployment, targetOf } from './model';

/**
 * The status with which a webhook is answered, as Flagger's load tester would. `/gate/check`
 * passes while the ConfigMap CANARY-gate exists, and `/rollback/check` with CANARY-rollback.
 * `/gate/halt` never passes, `/error` is a server error, and any other path passes.
 */
export async function webhookStatus(
  admin: AdminClient,
  url: string,
  { name, namespace }: ObjectRef['metadata'],
): Promise<number> {
  const path = URL.parse(url)?.pathname ?? '';
  if (path === '/gate/halt') return 403;
  if (path.startsWith('/error')) return 500;
  const lever = /^\/(gate|rollback)\/check$/.exec(path)?.[1];
  if (!lever) return 202;
  const metadata = { name: `${name}-${lever}`, namespace };
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata };
  return (await admin.find(configMap)) ? 200 : 403;
}

/** A made-up percentage, which is low for an image that ends in `flaky`. */
export function successRateOf(target: Deployment, failedChecks = 0): number {
  const { containers } = target.spec.template.spec;
  const isFlaky = containers.some(({ image }) => image.endsWith('flaky'));
  return isFlaky ? 84.2 - failedChecks * 0.37 : 99.8;
}

/** Flagger's queries name the namespace first, and then the target or its Ingress. */
async function measure(admin: AdminClient, query: string) {
  if (query === 'vector(1)') return 1;
  const [, namespace, name] =
    /namespace="([^"]+)",\s*\w+=~?"([^"[]+?)(?:-\[|")/.exec(query) ?? [];
  const canary = (await admin.list<Canary>(CANARIES)).find(
    ({ metadata, spec }) =>
      metadata.namespace === namespace && spec.targetRef.name === name,
  );
  if (!canary) return undefined;
  const target = await admin.get<Deployment>(targetOf(canary));
  return successRateOf(target, canary.status?.failedChecks);
}

/**
 * A stand-in for Prometheus and for the webhooks that the real Flagger calls, since no
 * kubelet runs them. It is also addressed as an HTTP proxy, and passes nothing on.
 */
export function startAnswersStandIn(admin: AdminClient) {
  return serve(async (request, response) => {
    try {
      const url = new URL(request.url ?? '', 'http://stand-in');
      if (url.pathname === '/api/v1/query') {
        const value = await measure(admin, url.searchParams.get('query') ?? '');
        const result = value ? [{ value: [0, String(value)] }] : [];
        response.end(JSON.stringify({ data: { result } }));
        return;
      }
      const payload = JSON.parse(await text(request));
      // Like many a real one, it repeats what it was asked to do.
      response
        .writeHead(await webhookStatus(admin, url.href, payload))
        .end(JSON.stringify(payload.metadata ?? {}));
    } catch {
      response.writeHead(502).end();
    }
  });
}
