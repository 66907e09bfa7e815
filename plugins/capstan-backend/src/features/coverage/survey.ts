import type { Entity } from '@backstage/catalog-model';
import { isLeftOut, namesOf, getOrCreate } from '@capstan-gitops/core';
import type { Row, Rows } from '../../ownership/OwnershipIndex';
import { forEachInSlices } from '../../utils/forEachInSlices';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';

/** What coverage needs to know of all workloads at once, the same for every caller. */
export interface Survey {
  /** The workloads without a component that are meant to have none. */
  leftOut: Set<Row>;
  /** The workloads that could be given to a registered service, by each name that they go by. */
  namesakes: Map<string, Row[]>;
  /** The entities that have a workload, by ref. */
  running: Map<string, Entity>;
  /** The refs of the entities whose workloads were looked for. */
  tried: Set<string>;
  /** The owners of running entities that are not Groups. */
  otherOwners: string[];
}

export async function surveyOf(
  { rows, entities, entityRefs }: Rows,
  { components, settings }: WorkloadIndex,
): Promise<Survey> {
  const leftOut = new Set<Row>();
  const namesakes = new Map<string, Row[]>();
  const placed = new Set<string>();
  const owners = new Set<string>();
  await forEachInSlices(rows.values(), row => {
    const { object, entities: own } = row;
    for (const { ref, owner } of own) {
      placed.add(ref);
      if (owner && !owner.startsWith('group:')) owners.add(owner);
    }
    if (own.some(it => it.linkedBy !== 'adoption')) return;
    const workload = components.readingOf(object);
    if (!workload) return;
    const inheritance = components.inheritanceOf(object);
    const isPart = row.borrower ?? workload.declaration.primaryOf;
    if (
      own.length === 0 &&
      (isPart || isLeftOut(workload, inheritance, settings))
    )
      leftOut.add(row);
    if (isPart) return;
    for (const name of namesOf(workload))
      getOrCreate(namesakes, name, () => []).push(row);
  });
  const running = new Map(
    entityRefs.flatMap((ref, at) =>
      placed.has(ref) ? [[ref, entities[at]] as const] : [],
    ),
  );
  const tried = new Set(entityRefs);
  return {
    leftOut,
    namesakes,
    running,
    tried,
    otherOwners: [...owners].sort(),
  };
}
