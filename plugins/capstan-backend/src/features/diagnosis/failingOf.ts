import type {
  Diagnosis,
  ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { GraphService } from '@capstan-gitops/backstage-plugin-capstan-node';
import { firstOfEach, sameItems } from '@capstan-gitops/core';
import type { Failing } from '../../workloads/Failures';
import { primaryOf } from '../../workloads/primaries';
import type { Diagnoser } from './Diagnoser';

/** A target and its primary each count their own revisions, so the numbers would mislead. */
const marked = (diagnoses: Diagnosis[], mark?: { primary: true }) =>
  diagnoses.map(({ revisions: _, ...rest }): Diagnosis => ({
    ...rest,
    ...mark,
  }));

/** A placement's failures: those of its primary, which serves, and then its workload's own. */
export function failingOf(
  diagnoser: Pick<Diagnoser, 'of'>,
  graph: GraphService,
  object: ObjectRef,
): Failing {
  const own = diagnoser.of(object);
  const primary = primaryOf(graph, object);
  if (!primary) return own;
  const serving = diagnoser.of(primary.object);
  const { images, replicas } = graph.workload(object)!.status;
  const isPromoted =
    !replicas?.desired && sameItems(images, primary.workload.status.images);
  const joined = (ofPrimary: Diagnosis[], ofTarget: Diagnosis[]) => [
    ...marked(ofPrimary, { primary: true }),
    ...marked(ofTarget),
  ];
  return {
    diagnoses: joined(serving.diagnoses, own.diagnoses),
    ofNewest: joined(
      isPromoted ? (serving.ofNewest ?? serving.diagnoses) : [],
      own.ofNewest ?? own.diagnoses,
    ),
    gaps: firstOfEach([...serving.gaps, ...own.gaps], it => it.reason),
    isPending: serving.isPending || own.isPending,
  };
}
