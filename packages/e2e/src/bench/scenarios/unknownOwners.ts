import { ANNOTATION_PROBLEMS } from '@capstan-gitops/backstage-plugin-capstan-common';
import { namespaceNamed } from '@capstan-gitops/devcluster';
import { deploymentOf } from '../manifests';
import { slowdown } from '../EditSampler';
import { SharedCluster } from '../SharedCluster';
import { progress } from '../progress';
import { inSeconds } from '../sampling';
import type { Scenario } from '../Scenario';

const [NAMESPACES, WORKLOADS] = [50, 1_000];
const FLAGGED = `metadata.annotations.${ANNOTATION_PROBLEMS}`;

export const unknownOwners: Scenario = {
  name: 'unknown-owners',
  run: lab =>
    SharedCluster.run(lab, {}, async place => {
      const { cluster } = place;
      await cluster.controlPlane.admin.apply(
        Array.from({ length: NAMESPACES }, (_, at) =>
          namespaceNamed(`far-${at}`),
        ),
      );
      progress(`Syncing ${WORKLOADS} workloads of owners that are unknown`);
      // They arrive together, as in a first sync.
      await place.capstan.backstage.kill('SIGTERM');
      await cluster.add(
        Array.from({ length: WORKLOADS }, (_, at) =>
          deploymentOf({
            name: `far-${at}`,
            namespace: `far-${at % NAMESPACES}`,
            owner: `strangers-${at % NAMESPACES}`,
          }),
        ),
      );
      await place.capstan.backstage.restart();
      await place.untilSynced(WORKLOADS, 0);
      await place.untilMatching(1, FLAGGED);
      const { busyMs, tookMs } = await place.sampleUntil(WORKLOADS, FLAGGED);
      await place.untilSynced(WORKLOADS);
      const restMs = await place.sampleAtRest();
      const figure = slowdown('unknownOwnersBystanderRatio', restMs, busyMs);
      const basis = `${figure.basis}; flagging took ${inSeconds(tookMs)}`;
      return [{ ...figure, basis }];
    }),
};
