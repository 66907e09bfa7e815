import { serve } from '../../support/ports';
import { madeUpValue, measuresBadly } from './measurements';

/**
 * A stand-in for the containers that the sample's analyses ask, since no kubelet runs
 * them. It is addressed as an HTTP proxy, but answers `/metrics/NAME?image=` itself,
 * with a made-up number, and passes nothing on.
 */
export function startMetricsStandIn() {
  const asked = new Map<string, number>();
  return serve(({ url = '' }, response) => {
    const target = URL.parse(url);
    const metric = target?.pathname.match(/^\/metrics\/([\w-]+)$/)?.[1];
    if (!metric) {
      response.writeHead(404).end();
      return;
    }
    const earlier = asked.get(url) ?? 0;
    asked.set(url, earlier + 1);
    const bad = measuresBadly(target?.searchParams.get('image') ?? '', earlier);
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(madeUpValue(metric, `${url}/${earlier}`, bad));
  });
}
