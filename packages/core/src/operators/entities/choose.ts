import type { EvidenceType } from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap } from '../../collections';
import { byKeys, compareText } from '../../kubernetes';
import { operatorId } from '../attribution/identity';
import type { OperatorIdentity } from '../attribution/model';
import { matchesGroup, type OperatorSettings } from '../settings';

/** An operator with more CRDs, such as a cloud provider's, must be asked for by group. */
const MAX_CRDS_UNASKED = 50;

/**
 * The slow facts of one CRD in one cluster: all that entities are made from.
 * It is stored, so a change of its shape needs a migration.
 */
export interface KnownCrd {
  cluster: string;
  name: string;
  kind: string;
  group: string;
  /** Changes when the schemas may have. */
  revision: string;
  operator: OperatorIdentity;
  /** The id that its operator had before its package could be read. */
  formerOperator?: string;
  evidence: EvidenceType;
}

export interface CatalogChoice {
  /** The ref of each CRD that becomes an API, by name. */
  apis: Map<string, string>;
  /** The ref of each operator that becomes a Component, by id. */
  operators: Map<string, string>;
  /** Why wanted CRDs are left out, for a log or a page. */
  notices: string[];
}

/** What makes a CRD need no API of its own. */
export interface ChoiceContext {
  /** The names of the CRDs for which the API of a definition, such as an XRD, stands. */
  defined: ReadonlySet<string>;
  /** Whether there is to be an API of this ref in any case, or has been one. */
  isKept(apiRef: string): boolean;
}

export const operatorRef = (id: string, settings: OperatorSettings) =>
  `component:${settings.catalogNamespace}/${id}`;

/**
 * Decides which CRDs and operators become entities. At the limit, operators
 * with fewer CRDs go first, so that one large one cannot crowd out the rest.
 */
export function chooseEntities(
  crds: KnownCrd[],
  settings: OperatorSettings,
  { defined, isKept }: ChoiceContext = {
    defined: new Set(),
    isKept: () => false,
  },
): CatalogChoice {
  const { groups, excludedGroups, maxApis, catalogNamespace } = settings;
  const refOf = (name: string) => `api:${catalogNamespace}/${operatorId(name)}`;
  // A cloud provider's CRDs come in dozens of small packages, and are not what teams order.
  const isWantedUnasked = ({ name, evidence }: KnownCrd) =>
    evidence === 'package' || defined.has(name)
      ? evidence !== 'group' && isKept(refOf(name))
      : evidence !== 'group';
  const eligible = crds.filter(
    crd =>
      !matchesGroup(excludedGroups, crd.group) &&
      (groups ? matchesGroup(groups, crd.group) : isWantedUnasked(crd)),
  );
  const offered = new SetMap<string>();
  for (const { operator, name } of eligible)
    if (!defined.has(name)) offered.add(operator.id, name);
  const sizeOf = (crd: KnownCrd) => offered.get(crd.operator.id).size;
  const wanted = eligible
    .filter(crd => groups || sizeOf(crd) <= MAX_CRDS_UNASKED)
    .sort(byKeys(crd => [sizeOf(crd), crd.operator.id, crd.name]));

  const names = [...new Set(wanted.map(crd => crd.name))];
  const apis = new Map(
    names.slice(0, maxApis).map(name => [name, refOf(name)]),
  );
  const ids = wanted.filter(it => apis.has(it.name)).map(it => it.operator.id);
  const operators = new Map(ids.map(id => [id, operatorRef(id, settings)]));
  const leftOut = names.length - apis.size;
  const notices = [...offered.keys()]
    .filter(id => !groups && offered.get(id).size > MAX_CRDS_UNASKED)
    .sort(compareText)
    .map(
      id =>
        `The operator ${id} is not in the catalog, because it has more than ${MAX_CRDS_UNASKED} CRDs. Name the groups that you want in capstan.operators.groups.`,
    );
  if (leftOut > 0)
    notices.push(
      `${leftOut} CRDs are not in the catalog, because capstan.operators.maxApis is ${maxApis}.`,
    );
  return { apis, operators, notices };
}
