import { compareText } from '../../kubernetes';
import type { CrdSummary } from '../kinds/crds';
import { pathOf } from '../text';
import type { Clues, Grant } from './Clues';
import { MANAGER_NAME, namedIdentity, resembles } from './identity';
import type { BuiltInOperator } from './knownOperators';
import type { Attribution, ClusterEvidence, ManagerRef } from './model';

const namesOfGrant = ({ account, binding }: Grant) => [
  ...binding.productNames,
  ...account.split('/').reverse(),
];

/** Accounts are also made for people, pipelines and jobs. */
function isManagerAccount(account: string, crd: CrdSummary, clues: Clues) {
  const [namespace, name] = account.split('/');
  return (
    MANAGER_NAME.test(account) ||
    name === namespace ||
    clues.hookNamespaces(crd).includes(namespace)
  );
}

/** The right that a manager has left behind, unless a workload beside it has one as good. */
export function abandonedGrant(
  crd: CrdSummary,
  known: BuiltInOperator | undefined,
  managers: ManagerRef[],
  { clues, evidence }: { clues: Clues; evidence: ClusterEvidence },
): Grant | undefined {
  const isBeside = ({ account }: Grant) =>
    managers.length === 0 ||
    managers.some(it => account.startsWith(`${it.namespace}/`));
  // A configured operator resembles anything.
  const isBuiltIn = known !== undefined && known.word !== '';
  const candidates = [...clues.grants(crd)]
    .filter(
      it => isBeside(it) && (!known || resembles(namesOfGrant(it), known)),
    )
    .map(grant => ({ ...grant, isUnused: evidence.isUnused(grant.account) }))
    .filter(
      it =>
        !it.isUnused || isBuiltIn || isManagerAccount(it.account, crd, clues),
    )
    .sort(
      (a, b) =>
        a.rank - b.rank ||
        Number(a.isUnused) - Number(b.isUnused) ||
        compareText(a.account, b.account) ||
        compareText(pathOf(a.binding), pathOf(b.binding)),
    );
  // A well-known operator may have several controllers, and needs each.
  return candidates.find(
    ({ account, isUnused }, index) =>
      isUnused &&
      (index === 0 || (isBuiltIn && account.endsWith('-controller'))),
  );
}

export function byAbandonedGrant(grant: Grant): Attribution {
  const { account, right, roleName } = grant;
  const detail = `${roleName} lets the ServiceAccount ${account} ${right}, but nothing runs as that.`;
  return {
    operator: namedIdentity(namesOfGrant(grant)),
    evidence: { type: 'unused-account', detail },
    managers: [],
  };
}
