import { isIP } from 'node:net';
import { z } from 'zod';
import {
  dnsName,
  flag,
  httpUrl,
  lowerCase,
  namespaceName,
  numberBetween,
  owner,
  section,
  text,
  urlWithoutCredentials,
} from './values';

function isRange(range: string): boolean {
  const [address, bits, ...rest] = range.split('/');
  const longest = isIP(address) === 4 ? 32 : 128;
  const fits = bits === undefined || (/^\d+$/.test(bits) && +bits <= longest);
  return isIP(address) !== 0 && fits && rest.length === 0;
}

const address = z.strictObject({
  service: lowerCase(/^[a-z0-9-]+\/[a-z0-9-]+$/, 'namespace/name'),
  port: numberBetween(1, 65_535).pipe(z.int()).optional(),
  url: urlWithoutCredentials('expected a URL without credentials'),
});

const proxy = z.strictObject({
  clusterDomain: text
    .transform(domain => domain.replace(/^\.|\.$/g, ''))
    .pipe(dnsName)
    .default('svc.cluster.local'),
  allowedHosts: z
    .array(
      lowerCase(
        /^((\*\.)?[a-z0-9]([a-z0-9.-]*[a-z0-9])?|\[[0-9a-f:]+\])(:\d{1,5})?$/,
        'a host such as cdn.example.com, *.example.com or example.com:8443',
      ),
    )
    .default([]),
  crossNamespaceServices: flag.default(false),
  addresses: z.array(address).default([]),
  timeoutSeconds: numberBetween(0.1, 300).default(10),
  maxMegabytes: numberBetween(0.001, 500).default(20),
});

const microfrontendServer = z
  .strictObject({
    enabled: flag.default(false),
    cluster: text.optional(),
    url: httpUrl.optional(),
    listenHost: text.optional(),
    trustedProxies: z
      .array(
        text.refine(
          isRange,
          'expected an IP address, or a range like 10.0.0.0/8',
        ),
      )
      .default([]),
    proxy: proxy.prefault({}),
  })
  .superRefine((server, context) => {
    for (const key of ['cluster', 'url'] as const) {
      if (server.enabled && !server[key]) {
        const message = 'needed when the server is enabled';
        context.addIssue({ code: 'custom', path: [key], message });
      }
    }
  });

export const microfrontends = z.strictObject({
  enabled: flag.default(true),
  catalogNamespace: namespaceName.default('default'),
  defaultOwner: owner.prefault('platform'),
  controller: section({
    enabled: flag.default(false),
    clusters: z
      .array(text)
      .min(1, 'expected at least one cluster; leave the key out for all')
      .optional(),
  }),
  server: microfrontendServer.prefault({}),
});
