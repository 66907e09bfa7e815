import type { Entity } from '@backstage/catalog-model';
import { HEAP_LIMIT, type Catalog } from '../Catalog';
import { compare, readBack } from '../coldSyncs';
import { progress } from '../progress';
import type { Scenario } from '../Scenario';

export const heapLimit: Scenario = {
  name: 'heap-limit',
  async run(lab) {
    const fleet = await lab.fleet();
    const entities = await lab.entities();

    async function sync(starting: Promise<Catalog>, feed?: Entity[]) {
      const catalog = await starting;
      try {
        if (feed) await catalog.probe('provide', feed);
        await catalog.untilComponents(entities.length);
        return await readBack(catalog, fleet.workloads, !feed);
      } finally {
        await catalog.stop();
      }
    }

    // No time is measured, so the two can run at once.
    progress('Syncing Capstan and a bare catalog, each with a 1 GiB heap');
    const [capstan, bare] = await Promise.all([
      sync(lab.startCapstan([fleet], {}, HEAP_LIMIT)),
      sync(lab.startBare(HEAP_LIMIT), entities),
    ]);
    return [
      {
        key: 'limitedMemoryRatio',
        target: { atMost: 1.25 },
        ...compare([{ capstan, bare }], 'peakRss'),
      },
    ];
  },
};
