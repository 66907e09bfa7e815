import { stableJson } from '../../collections';
import { compareText } from '../../kubernetes';
import { splitRef } from '../../workloads/names';
import {
  chooseName,
  isOfTeam,
  withSuffix,
  type NameKnowledge,
  type Occupancy,
} from '../../workloads/tenancy/holders';
import type { Side } from '../../workloads/tenancy/sides';
import type { Attribution } from '../attribution/model';
import { configuredOwnerOf, type OperatorSettings } from '../settings';
import type { CatalogChoice, KnownCrd } from './choose';

export interface OperatorNaming {
  names: NameKnowledge;
  /** Gives nothing while the CRD's cluster cannot be read. */
  homesOf(crd: KnownCrd): string[] | undefined;
}

/**
 * The namespaces from which an operator is run. Anyone can copy labels and a
 * release's annotations, so those count only where an installer would put them.
 *
 * @param helmRelease - The CRD's Helm release, as `namespace/name`.
 */
export function homesOf(
  { operator, evidence, managers }: Attribution,
  helmRelease: string | undefined,
): string[] {
  const isCopyable = ['helm', 'labels'].includes(evidence.type);
  const proven = isCopyable ? [] : managers.map(it => it.namespace);
  if (proven.length > 0) return proven;
  const release = helmRelease?.split('/')[0];
  return release ? [release] : [operator.id, `${operator.id}-system`];
}

const distinct = (sides: Side[]) =>
  [...new Map(sides.map(it => [stableJson(it), it]))]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, side]) => side);

/**
 * Gives `NAME-OWNER` to an operator or an API whose name another team has. Its
 * own teams are its configured owner and those that run it.
 */
export function nameEntities(
  wanted: CatalogChoice,
  crds: KnownCrd[],
  settings: OperatorSettings,
  { names, homesOf: homes }: OperatorNaming,
): { choice: CatalogChoice; occupancies: Map<string, Occupancy> } {
  const occupancies = new Map<string, Occupancy>();
  const notices = [...wanted.notices];
  const plain = new Set([
    ...wanted.apis.values(),
    ...wanted.operators.values(),
  ]);
  const seats = new Map(
    Array.from(names.occupied, ([ref, it]) => [it.seats[0], { ...it, ref }]),
  );

  function settle(asked: string, offers: KnownCrd[]): string {
    const before = seats.get(asked);
    const owner = configuredOwnerOf(
      offers.map(crd => crd.group),
      settings,
    );
    const found = offers.map(crd =>
      homes(crd)?.map(namespace =>
        names.sideOf({ cluster: crd.cluster, namespace }),
      ),
    );
    const remembered = found.includes(undefined) ? before?.members : [];
    const members = distinct([
      { namespace: '', tenant: owner, voice: owner },
      ...found.flatMap(sides => sides ?? []),
      ...(remembered ?? []).filter(it => it.namespace),
    ]);
    const stateOf = (ref: string) => {
      if (occupancies.has(ref) || (ref !== asked && plain.has(ref)))
        return 'taken';
      const holder = names.holderOf(ref);
      if (!holder) return 'free';
      // Another team's workload can name any owner, so that owner is not believed.
      const isStrangers =
        holder.members.length > 0 &&
        holder.members.every(it => it.tenant && it.tenant !== holder.owner);
      const believed = isStrangers ? { ...holder, owner: undefined } : holder;
      const isOwn =
        (holder.isAway && ref === before?.ref) ||
        members.some(side => isOfTeam(side, believed));
      return isOwn ? 'own' : 'taken';
    };
    const ref = chooseName(
      [asked, withSuffix(asked, splitRef(owner).name)],
      it => it === before?.ref,
      stateOf,
    );
    occupancies.set(ref, { owner, members, seats: [asked] });
    if (ref !== asked && stateOf(asked) === 'taken')
      notices.push(
        `Another team has the name ${asked}, so the cluster's is ${ref}. If they are one, name that team in capstan.operators.owners.`,
      );
    return ref;
  }

  const offered = crds.filter(crd => wanted.apis.has(crd.name));
  const settleAll = (
    refs: Map<string, string>,
    keyOf: (crd: KnownCrd) => string,
  ) => {
    const offers = Map.groupBy(offered, keyOf);
    return new Map(
      Array.from(refs, ([key, ref]) => [key, settle(ref, offers.get(key)!)]),
    );
  };
  const apis = settleAll(wanted.apis, crd => crd.name);
  const operators = settleAll(wanted.operators, crd => crd.operator.id);
  return { choice: { apis, operators, notices }, occupancies };
}
