import type { InfrastructureResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { waitFor } from '@capstan-gitops/devcluster';
import type { BenchCluster } from '../BenchCluster';
import type { Catalog } from '../Catalog';
import { readBack } from '../coldSyncs';
import { Compositions, PARTS } from '../Compositions';
import { progress } from '../progress';
import { CLOUD, PROVIDER_CRDS } from '../providerCrds';
import { inMebibytes, median } from '../sampling';
import type { Figure, Scenario } from '../Scenario';

const ROUNDS = 3;
const WAIT = { timeoutMs: 900_000, intervalMs: 2_000 };

async function untilTreesAreWhole(capstan: Catalog, { users }: Compositions) {
  for (const { name } of users)
    await waitFor(
      async () => {
        const { trees } = await capstan.read<InfrastructureResponse>(
          `entities/component/default/${name}/infrastructure`,
        );
        const parts = trees.flatMap(it => it.children);
        const healthy = parts.filter(it => it.health === 'healthy');
        return healthy.length === PARTS.length;
      },
      { ...WAIT, description: `the tree of ${name}` },
    );
}

function untilCrdsAreRead(capstan: Catalog, count: number) {
  return waitFor(
    async () => {
      const crds =
        await capstan.read<{ group: string }[]>('v1/kubernetes/crds');
      return crds.filter(it => it.group.endsWith(CLOUD)).length === count;
    },
    { ...WAIT, description: `${count} of the provider's CRDs` },
  );
}

/** The provider's kinds that Capstan has ever listed or watched, by the audit log. */
function kindsRead({ controlPlane, access }: BenchCluster): Set<string> {
  const requests = controlPlane
    .requests(access.user)
    .filter(({ uri }) => uri.split('/')[2]?.endsWith(CLOUD));
  return new Set(requests.flatMap(it => it.resource ?? []));
}

function unusedKindsFigure(cluster: BenchCluster): Figure {
  const read = kindsRead(cluster);
  const used = PARTS.filter(it => read.has(it.plural)).length;
  if (used < PARTS.length)
    throw new Error('The audit log lacks even the kinds that are in use');
  return {
    key: 'unusedKindsWatched',
    value: read.size - used,
    target: { atMost: 0 },
    basis: `${read.size} of the provider's ${PROVIDER_CRDS + used} kinds were read, and ${used} are in use`,
  };
}

function ratio(key: string, peaks: number[], without: number[]): Figure {
  return {
    key,
    value: median(peaks) / median(without),
    target: { atMost: 1.15 },
    basis: `${inMebibytes(median(peaks))}; without the CRDs ${inMebibytes(median(without))}`,
    samples: { with: peaks, without },
  };
}

export const providerKinds: Scenario = {
  name: 'provider-crds',
  run: lab =>
    lab.withOwnCluster('provider', lab.workloads, async (cluster, start) => {
      const compositions = new Compositions(cluster);
      await compositions.create();
      let capstan: Catalog | undefined;

      async function peakWith(running: Catalog, unusedCrds: number) {
        await running.untilComponents(lab.workloads);
        await untilCrdsAreRead(running, PARTS.length + unusedCrds);
        await untilTreesAreWhole(running, compositions);
        const { peakRss } = await readBack(running, cluster.workloads, true);
        progress(`With ${unusedCrds} unused CRDs: ${inMebibytes(peakRss)}`);
        return peakRss;
      }

      /** The last Backstage keeps running. */
      async function coldSyncs(unusedCrds: number) {
        const peaks: number[] = [];
        for (let round = 0; round < ROUNDS; round++) {
          await capstan?.stop();
          capstan = await start();
          peaks.push(await peakWith(capstan, unusedCrds));
        }
        return peaks;
      }

      const without = await coldSyncs(0);
      await compositions.installProviderCrds();
      const installing = await peakWith(capstan!, PROVIDER_CRDS);
      const installed = await coldSyncs(PROVIDER_CRDS);
      return [
        unusedKindsFigure(cluster),
        ratio('providerCrdsMemoryRatio', installed, without),
        ratio('providerInstallMemoryRatio', [installing], without.slice(-1)),
      ];
    }),
};
