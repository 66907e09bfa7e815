import { createBackend } from '@backstage/backend-defaults';
import { hostLogger } from './hostLogger';
import { optionalFeatures } from './optionalFeatures';

const backend = createBackend();

backend.add(hostLogger);
backend.add(optionalFeatures);

backend.start().catch(error => {
  // Backstage would otherwise keep listening, never ready.
  process.stderr.write(`${error}\n`, () => process.exit(1));
});
