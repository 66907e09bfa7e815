import { slowdown } from '../EditSampler';
import { CROWD, crowdMember, SharedCluster } from '../SharedCluster';
import { progress } from '../progress';
import { inSeconds } from '../sampling';
import type { Scenario } from '../Scenario';

const WORKLOADS = 500;

export const ownerChange: Scenario = {
  name: 'owner-change',
  run: lab =>
    SharedCluster.run(lab, {}, async place => {
      await place.cluster.add(
        Array.from({ length: WORKLOADS }, (_, at) => crowdMember(at)),
      );
      await place.untilSynced(WORKLOADS);
      const restMs = await place.sampleAtRest();

      progress(`Giving a Namespace of ${WORKLOADS} workloads to another team`);
      await place.giveCrowdTo('team-1');
      const { busyMs, tookMs } = await place.sampleUntil(
        WORKLOADS,
        `metadata.k8sNamespace=${CROWD},spec.owner=group:default/team-1`,
      );
      const figure = slowdown('ownerChangeBystanderRatio', restMs, busyMs);
      const basis = `${figure.basis}; the change took ${inSeconds(tookMs)}`;
      return [{ ...figure, basis }];
    }),
};
