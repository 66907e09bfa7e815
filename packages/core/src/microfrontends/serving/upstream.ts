import { pathOf } from '../../kubernetes';
import type { EvaluatedMicroFrontend } from '../evaluation/model';
import { type ClusterService } from '../resources/model';
import type { ProxyRefusal } from './proxyRoute';

/** Where the proxy may go. */
export interface ProxyPolicy {
  clusterDomain: string;
  /** `host` or `host:port`, where the host may start with `*.`. */
  allowedHosts: string[];
  crossNamespaceServices: boolean;
  /** `service` is `namespace/name`. */
  addresses: { service: string; port?: number; url: string }[];
}

const refuse = (message: string): ProxyRefusal => ({ status: 403, message });

const plainName = (name: string) => name.toLowerCase().replace(/\.$/, '');

function isAllowed(
  { hostname, port, protocol }: URL,
  { allowedHosts }: ProxyPolicy,
) {
  const name = plainName(hostname);
  const usual = protocol === 'https:' ? '443' : '80';
  const forms = port ? [`${name}:${port}`] : [name, `${name}:${usual}`];
  return allowedHosts.some(allowed =>
    forms.some(form =>
      allowed.startsWith('*.')
        ? form.endsWith(allowed.slice(1))
        : form === allowed,
    ),
  );
}

/** An address outside the cluster, if the operator has allowed it. */
export function externalUpstream(
  address: string,
  policy: ProxyPolicy,
): URL | ProxyRefusal {
  const url = URL.parse(address);
  if (!url || !['http:', 'https:'].includes(url.protocol))
    return refuse('The address is not an http or https URL.');
  if (url.username || url.password)
    return refuse('The address holds credentials, which are never sent.');
  return isAllowed(url, policy)
    ? url
    : refuse(`${url.host} is not among the proxy's allowedHosts.`);
}

function mappedAddress(service: ClusterService, { addresses }: ProxyPolicy) {
  const own = addresses.filter(it => it.service === pathOf(service));
  return (
    own.find(({ port }) => port === service.port) ??
    own.find(({ port }) => port === undefined)
  )?.url;
}

/** The address under which a MicroFrontend's files are fetched. */
export function upstreamOf(
  { object, service: lookup }: EvaluatedMicroFrontend,
  policy: ProxyPolicy,
): URL | ProxyRefusal {
  const { service } = object;
  if (!service) return { status: 404, message: 'It has no service.' };
  if (service.type === 'external') return externalUpstream(service.uri, policy);

  const { scheme, name, namespace, domain, port } = service;
  const what = `The Service ${pathOf(service)}`;
  if (plainName(domain) !== policy.clusterDomain)
    return refuse(`${what} is not under the proxy's clusterDomain.`);
  if (namespace !== object.namespace && !policy.crossNamespaceServices)
    return refuse(
      `${what} is in another namespace, and the proxy's crossNamespaceServices is off.`,
    );
  if (lookup?.state !== 'found')
    return { status: 404, message: `${what} is not known to exist.` };

  const mapped = mappedAddress(service, policy);
  if (mapped) return new URL(mapped);
  if (lookup.externalName) {
    // An ExternalName Service is a DNS alias, which can point anywhere.
    const host = plainName(lookup.externalName);
    return /^[a-z0-9.-]+$/.test(host)
      ? externalUpstream(`${scheme}://${host}:${port}`, policy)
      : refuse(`${what} has an externalName that is no host.`);
  }
  return new URL(
    `${scheme}://${name}.${namespace}.${policy.clusterDomain}:${port}`,
  );
}
