import { z } from 'zod';
import {
  dnsName,
  flag,
  namespaceName,
  section,
  text,
  uniqueBy,
} from './values';

const destination = z
  .strictObject({
    namespace: namespaceName,
    secretName: dnsName.optional(),
    key: text.optional(),
    configMapName: dnsName.optional(),
    cluster: text,
  })
  .refine(
    it => !it.secretName !== !it.configMapName,
    'expected either a secretName or a configMapName',
  )
  .refine(it => !it.key || it.secretName, {
    path: ['key'],
    error: 'only a secretName has a key',
  });

const hub = z
  .strictObject({
    cluster: text,
    destinations: z.array(destination).min(1, 'expected at least one'),
  })
  .superRefine(({ cluster, destinations }, context) => {
    const ids = destinations.map(it =>
      [it.namespace, it.secretName, it.key, it.configMapName].join('/'),
    );
    destinations.forEach((it, index) => {
      const refuse = (message: string) =>
        context.addIssue({
          code: 'custom',
          path: ['destinations', index],
          message,
        });
      if (it.cluster === cluster)
        refuse(`expected another cluster than the hub, ${cluster}`);
      if (ids.indexOf(ids[index]) < index)
        refuse(
          `${it.namespace}/${it.secretName ?? it.configMapName} is listed twice`,
        );
    });
  });

export const flux = section({
  enabled: flag.default(true),
  hubs: z.array(hub).superRefine(uniqueBy('cluster')).default([]),
});
