import { z } from 'zod';
import { stringMapAt } from '../../kubernetes';
import type { PolyfeaObject, ServiceTarget } from './model';
import { attribute, isPlainHttpUrl, readAttributes } from './parts';
import { caching } from './pwa';
import { listOf, SpecReader } from './SpecReader';

const LABEL = '[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?';
// These parts are joined into a URL, so none may hold what would end the host.
const dnsName = (pattern: string, expected: string) =>
  z
    .string()
    .trim()
    .toLowerCase()
    .max(253)
    .regex(new RegExp(`^${pattern}$`), `expected ${expected}`);
const serviceName = dnsName(LABEL, 'the name of a Service');
const namespaceName = dnsName(LABEL, 'the name of a namespace');
const domain = dnsName(`${LABEL}(\\.${LABEL})*\\.?`, 'a DNS name');
const uri = z
  .string()
  .trim()
  .refine(isPlainHttpUrl, 'expected an http or https URL without credentials');

const staticPath = z.object({
  kind: z.string(),
  path: z.string(),
  attributes: listOf(attribute),
  waitOnLoad: z.boolean().default(false),
  proxy: z.boolean().default(true),
});

function readTarget(spec: SpecReader, own: string): ServiceTarget | undefined {
  const part = <T>(schema: z.ZodType<T>, key: string) =>
    spec.optional(schema, 'service', key);
  const has = (key: string) => spec.raw('service', key) !== undefined;
  if (has('name') === has('uri')) {
    spec.fault("Either 'name' or 'uri' must be specified, but not both");
    return undefined;
  }
  if (has('uri')) return { type: 'external', uri: part(uri, 'uri') ?? '' };
  return {
    type: 'cluster',
    name: part(serviceName, 'name') ?? '',
    namespace: part(namespaceName, 'namespace') ?? own,
    scheme: part(z.enum(['http', 'https']), 'scheme') ?? 'http',
    port: part(z.int().min(1).max(65_535), 'port') ?? 80,
    domain: part(domain, 'domain') ?? 'svc.cluster.local',
  };
}

export function serviceUrl(target: ServiceTarget): string {
  if (target.type === 'external') return target.uri;
  const host = `${target.name}.${target.namespace}.${target.domain}`;
  return `${target.scheme}://${host}:${target.port}`;
}

export type MicroFrontend = ReturnType<typeof readMicroFrontend>;

export function readMicroFrontend(object: PolyfeaObject, spec: SpecReader) {
  // A fault of the service has a phase of its own, so it is kept apart.
  const serviceSpec = new SpecReader(spec.raw());
  const target = readTarget(serviceSpec, object.namespace);
  const [serviceFault] = serviceSpec.faults;
  return {
    ...object,
    /** Absent when no URL can be made of `spec.service`; `serviceFault` says why. */
    service: serviceFault ? undefined : target,
    serviceFault,
    // Empty is allowed: it registers static paths or an import map alone.
    modulePath: spec.text('modulePath') ?? '',
    frontendClass: spec.text('frontendClass') ?? 'polyfea-controller-default',
    proxy: spec.optional(z.boolean(), 'proxy') ?? true,
    dependsOn: [...new Set(spec.list(z.string().trim(), 'dependsOn'))].filter(
      Boolean,
    ),
    staticPaths: spec.list(staticPath, 'staticPaths').map(path => ({
      ...path,
      attributes: readAttributes(path.attributes, object.namespace, spec),
    })),
    /** Absent in v0.11, which has no such field. */
    cacheStrategy: spec.optional(z.enum(['none', 'cache']), 'cacheStrategy'),
    cacheControl: spec.text('cacheControl'),
    caching:
      spec.optional(caching, 'serviceWorker') ??
      spec.optional(caching, 'cacheOptions'),
    /** Absent in v0.4, which has no such field. */
    cacheBustingHash: spec.optional(
      z.string().regex(/^(?!\.\.?$)[\w.-]+$/, 'expected one path segment'),
      'cacheBustingHash',
    ),
    importMap: {
      optional: stringMapAt(spec.raw('importMap'), 'optional'),
      scoped: stringMapAt(spec.raw('importMap'), 'scoped'),
    },
  };
}
