// A backend apart from the portal, which runs only the microfrontend server.
import { createBackend } from '@backstage/backend-defaults';
import { capstanMicrofrontendServer } from '@capstan-gitops/backstage-plugin-capstan-microfrontend-server';
import { hostLogger } from './hostLogger';

const backend = createBackend();

backend.add(hostLogger);
backend.add(capstanMicrofrontendServer);

backend.start().catch(error => {
  process.stderr.write(`${error}\n`, () => process.exit(1));
});
