import { startFluxStandIn, waitFor } from '@capstan-gitops/devcluster';
import { fluxStory } from './__testUtils__/fluxStory';
import { outline } from './__testUtils__/outline';
import { objectsAt, readRecord } from './__testUtils__/record';
import { kustomization, service } from './__testUtils__/sample';
import { STEPS } from './__testUtils__/steps';

const take = fluxStory(startFluxStandIn, { isReal: false });

/** The stand-in lets nothing wait for a dependency. */
const withoutSearch = ({ 'Kustomization search': _, ...others }) => others;

/** It is not in the record, so this goes by Flux's source. */
const REPAIR = {
  name: 'a Service deleted, and a reconcile asked for',
  until: {},
  async act({ clusters: { staging } }) {
    const { admin } = staging;
    const annotations = { 'reconcile.fluxcd.io/requestedAt': 'now' };
    await admin.delete(service('cart'));
    await admin.patch(kustomization('cart'), { metadata: { annotations } });
    await waitFor(async () => {
      const { status } = await admin.get(kustomization('cart'));
      return status.lastHandledReconcileAt === 'now';
    });
  },
};

it('has the Flux stand-in do what the real controllers did', async () => {
  const record = readRecord();
  const expectAsAt = (name: string) => outlines =>
    expect(withoutSearch(outlines)).toEqual(
      withoutSearch(outline(objectsAt(record, name))),
    );
  for (const step of STEPS.filter(it => !it.realOnly)) {
    await take(step, expectAsAt(step.name));
    if (step.name === 'release') await take(REPAIR, expectAsAt(step.name));
  }
});
