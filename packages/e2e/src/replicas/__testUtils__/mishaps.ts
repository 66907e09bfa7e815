import { createBackendFeatureLoader } from '@backstage/backend-plugin-api';
import { dirname, join } from 'node:path';

/** Freezes this process after its last look at the lease, when it adds an entity described as `freeze PID`. */
function freezeBeforeMutation() {
  const dist = dirname(require.resolve('@backstage/plugin-catalog-backend'));
  const { prototype } = require(
    join(dist, 'database/DefaultProviderDatabase.cjs.js'),
  ).DefaultProviderDatabase;
  const prepare = prototype.prepareUnprocessedEntities;
  prototype.prepareUnprocessedEntities = function freezeFirst(mutation) {
    const descriptions = (mutation.added ?? []).map(
      ({ entity }) => entity.metadata.description,
    );
    if (descriptions.includes(`freeze ${process.pid}`)) {
      process.stdout.write('Freezing before a mutation\n');
      process.kill(process.pid, 'SIGSTOP');
    }
    return prepare.call(this, mutation);
  };
}

/** Delivers this process's first notification, and then reports a failure. */
function loseFirstAnswer() {
  const send = globalThis.fetch;
  let hasLost = false;
  globalThis.fetch = async (url, init) => {
    const response = await send(url, init);
    if (hasLost || !String(url).endsWith('/api/notifications')) return response;
    hasLost = true;
    throw new Error('The answer was lost');
  };
}

/** Answers the first subscription to the event bus as a replica does that has yet to mount it. */
function subscribeTooEarly() {
  const send = globalThis.fetch;
  let hasAnswered = false;
  globalThis.fetch = async (url, init) => {
    if (hasAnswered || !String(url).includes('/bus/v1/subscriptions/signals.'))
      return send(url, init);
    hasAnswered = true;
    return new Response(null, { status: 404 });
  };
}

/** A backend feature that brings about what chance would only rarely. */
export default createBackendFeatureLoader({
  loader() {
    freezeBeforeMutation();
    loseFirstAnswer();
    subscribeTooEarly();
    return [];
  },
});
