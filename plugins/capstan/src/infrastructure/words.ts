import type {
  InfrastructureNode,
  InfrastructureResponse,
  InfrastructureRole,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { count, joinFacts } from '../shared/words';

export const ROLES: Partial<Record<InfrastructureRole, string>> = {
  claim: 'Claim',
  composite: 'Composite resource',
  instance: 'Instance',
  managed: 'Managed resource',
  workload: 'Workload',
};

/** A node without a name stands for all objects of its kind. */
export const nameOf = ({ name }: InfrastructureNode) =>
  name || 'All of this kind';

export const labelOf = ({ kind, name }: { kind: string; name: string }) =>
  `${kind} ${name}`.trim();

/** "3 instances · 1 degraded". */
export function summarize({ trees, withheld }: InfrastructureResponse): string {
  const current = trees.filter(it => !it.stale && !it.absence);
  const tally = (amount: number, word: string) => amount && `${amount} ${word}`;
  return joinFacts(
    trees.length && count(trees.length, 'instance'),
    ...['degraded', 'paused', 'progressing'].map(health =>
      tally(current.filter(it => it.health === health).length, health),
    ),
    tally(trees.length - current.length, 'not current'),
    withheld.length && trees.length && 'some for owners only',
  );
}
