import { byKeys, pathOf } from '../../kubernetes';
import type { CrdSummary } from '../kinds/crds';
import { MANAGER_NAME, namedIdentity, resembles } from './identity';
import type { BuiltInOperator } from './knownOperators';
import type { Grant, ManagerCandidates } from './ManagerCandidates';
import type { Attribution, ManagerRef } from './model';

const namesOfGrant = ({ account, binding }: Grant) => [
  ...binding.productNames,
  ...account.split('/').reverse(),
];

/** Whether a ServiceAccount looks like a manager's, and not a person's, a pipeline's or a job's. */
function isManagerAccount(
  account: string,
  crd: CrdSummary,
  candidates: ManagerCandidates,
) {
  const [namespace, name] = account.split('/');
  return (
    MANAGER_NAME.test(account) ||
    name === namespace ||
    candidates.hookNamespaces(crd).includes(namespace)
  );
}

/** A grant to a ServiceAccount that nothing runs as, unless a running workload has an equally strong one. */
export function abandonedGrant(
  crd: CrdSummary,
  known: BuiltInOperator | undefined,
  managers: ManagerRef[],
  candidates: ManagerCandidates,
): Grant | undefined {
  const { evidence } = candidates;
  const isBeside = ({ account }: Grant) =>
    managers.length === 0 ||
    managers.some(it => account.startsWith(`${it.namespace}/`));
  // A configured operator has no word to match, so it resembles any name.
  const isBuiltIn = known !== undefined && known.word !== '';
  const grants = [...candidates.grants(crd)]
    .filter(
      it => isBeside(it) && (!known || resembles(namesOfGrant(it), known)),
    )
    .map(grant => ({ ...grant, isUnused: evidence.isUnused(grant.account) }))
    .filter(
      it =>
        !it.isUnused ||
        isBuiltIn ||
        isManagerAccount(it.account, crd, candidates),
    )
    .sort(byKeys(it => [it.rank, it.isUnused, it.account, pathOf(it.binding)]));
  // A well-known operator may have several controllers, and needs each.
  return grants.find(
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
