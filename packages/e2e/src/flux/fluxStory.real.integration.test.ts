import {
  describeWithPrograms,
  FLUX_PROGRAMS,
  startFlux,
} from '@capstan-gitops/devcluster';
import { fluxStory } from './__testUtils__/fluxStory';
import { outline } from './__testUtils__/outline';
import { objectsAt, readRecord, writeRecord } from './__testUtils__/record';
import { STEPS } from './__testUtils__/steps';

describeWithPrograms([...FLUX_PROGRAMS, 'flux'], 'Flux', () => {
  const take = fluxStory(startFlux, { isReal: true });

  it('does what is on record', async () => {
    const seen = [];
    for (const step of STEPS) {
      const taken = await take(step, outlines => {
        const until = {
          'Kustomization flux-system': {
            ready: 'True ReconciliationSucceeded',
          },
          ...step.until,
        };
        const keys = Object.keys(until);
        expect(
          Object.fromEntries(keys.map(key => [key, outlines[key]])),
        ).toMatchObject(until);
      });
      seen.push(taken);
      if (process.env.CAPSTAN_RECORD) writeRecord(seen);
    }
    const record = readRecord();
    for (const { name } of STEPS)
      expect([name, outline(objectsAt(seen, name))]).toEqual([
        name,
        outline(objectsAt(record, name)),
      ]);
  }, 1_800_000);
});
