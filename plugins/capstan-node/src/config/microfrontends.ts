import { z } from 'zod';
import { microfrontendServer } from './microfrontendServer';
import { flag, namespaceName, owner, text } from './values';

export const microfrontends = z.strictObject({
  enabled: flag.default(true),
  catalogNamespace: namespaceName.default('default'),
  defaultOwner: owner.prefault('platform'),
  controller: z
    .strictObject({
      enabled: flag.default(false),
      clusters: z
        .array(text)
        .min(1, 'expected at least one cluster; leave the key out for all')
        .optional(),
    })
    .prefault({}),
  server: microfrontendServer.prefault({}),
});
