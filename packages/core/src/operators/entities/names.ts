import { sortedSet } from '../../collections';
import { splitRef } from '../../workloads/names';
import {
  chooseName,
  isOfTeam,
  withSuffix,
  type NameAssignment,
  type NameKnowledge,
} from '../../workloads/tenancy/owningTeam';
import type { Attribution } from '../attribution/model';
import { configuredOwnerOf, type OperatorSettings } from '../settings';
import { operatorRef, type CatalogChoice, type KnownCrd } from './choose';
import { sortedDistinct } from './remember';

/** An API that a definition asks for. */
export interface DefinedName {
  ref: string;
  /** A ref that it may have asked for before. */
  formerRef?: string;
  owner: string;
  /** The names of its CRDs. */
  crds: string[];
}

export interface OperatorNaming {
  names: NameKnowledge;
  /** Gives nothing while the CRD's cluster cannot be read. */
  operatorNamespacesOf(crd: KnownCrd): string[] | undefined;
}

/**
 * The namespaces from which an operator is run. Anyone can copy labels and a
 * release's annotations, so those count only where an installer would put them.
 *
 * @param helmRelease - The CRD's Helm release, as `namespace/name`.
 */
export function operatorNamespacesOf(
  { operator, evidence, managers }: Attribution,
  helmRelease: string | undefined,
): string[] {
  const isCopyable = ['helm', 'labels'].includes(evidence.type);
  const proven = isCopyable ? [] : managers.map(it => it.namespace);
  if (proven.length > 0) return proven;
  const release = helmRelease?.split('/')[0];
  return release ? [release] : [operator.id, `${operator.id}-system`];
}

/**
 * Gives `NAME-OWNER` to an operator or an API whose name another team has. Its
 * own teams are its configured owner and those that run it.
 */
export function nameEntities(
  wanted: CatalogChoice,
  crds: KnownCrd[],
  settings: OperatorSettings,
  { names, operatorNamespacesOf: homes }: OperatorNaming,
  defined: DefinedName[] = [],
): {
  choice: CatalogChoice;
  /** The ref of each of `defined`, by the ref that it asked for. */
  definedRefs: Map<string, string>;
  assignments: Map<string, NameAssignment>;
} {
  const assignments = new Map<string, NameAssignment>();
  const notices = [...wanted.notices];
  const plain = new Set([
    ...wanted.apis.values(),
    ...wanted.operators.values(),
    ...defined.map(it => it.ref),
  ]);
  const previous = new Map(
    Array.from(names.previous, ([ref, it]) => [it.seats[0], { ...it, ref }]),
  );

  /** An entity keeps the name that it had when less was known, unless another asks for that. */
  function previousOf(asked: string, formerRefs: (string | undefined)[]) {
    const unwanted = sortedSet(formerRefs.flatMap(it => it ?? [])).filter(
      it => !plain.has(it),
    );
    return [asked, ...unwanted].map(it => previous.get(it)).find(Boolean);
  }

  function settle(
    asked: string,
    offers: KnownCrd[],
    formerRefs: (string | undefined)[],
    named?: string,
  ): string {
    const before = previousOf(asked, formerRefs);
    const groups = offers.map(crd => crd.group);
    const owner = named ?? configuredOwnerOf(groups, settings);
    const found = offers.map(crd =>
      homes(crd)?.map(namespace =>
        names.teamOf({ cluster: crd.cluster, namespace }),
      ),
    );
    const remembered = found.includes(undefined) ? before?.members : [];
    const members = sortedDistinct([
      { namespace: '', tenant: owner, voice: owner },
      ...found.flatMap(teams => teams ?? []),
      ...(remembered ?? []).filter(it => it.namespace),
    ]);
    const stateOf = (ref: string) => {
      if (assignments.has(ref) || (ref !== asked && plain.has(ref)))
        return 'taken';
      const owningTeam = names.owningTeamOf(ref);
      if (!owningTeam) return 'free';
      // Another team's workload can name any owner, so that owner is not believed.
      const isOthersClaim =
        owningTeam.members.length > 0 &&
        owningTeam.members.every(
          it => it.tenant && it.tenant !== owningTeam.owner,
        );
      const believed = isOthersClaim
        ? { ...owningTeam, owner: undefined }
        : owningTeam;
      const isOwn =
        (owningTeam.isVacant && ref === before?.ref) ||
        members.some(team => isOfTeam(team, believed));
      return isOwn ? 'own' : 'taken';
    };
    // A definition may name another owner than the one that its CRD's API was named after.
    const mayDiffer = named || offers.some(it => it.evidence === 'package');
    const isKept =
      mayDiffer &&
      before?.ref !== asked &&
      stateOf(before?.ref ?? asked) !== 'taken';
    const renamed = isKept ? before?.ref : undefined;
    const ref = chooseName(
      [asked, renamed ?? withSuffix(asked, splitRef(owner).name)],
      it => it === before?.ref,
      stateOf,
    );
    assignments.set(ref, { owner, members, seats: [asked] });
    if (ref !== asked && stateOf(asked) === 'taken')
      notices.push(
        `Another team has the name ${asked}, so the cluster's is ${ref}. If they are one, name that team in capstan.operators.owners.`,
      );
    return ref;
  }

  const byName = Map.groupBy(crds, crd => crd.name);
  const definedRefs = new Map(
    defined.map(({ ref, formerRef, owner, crds: own }) => [
      ref,
      settle(
        ref,
        own.flatMap(name => byName.get(name) ?? []),
        [formerRef],
        owner,
      ),
    ]),
  );
  const offered = crds.filter(crd => wanted.apis.has(crd.name));
  const settleAll = (
    refs: Map<string, string>,
    keyOf: (crd: KnownCrd) => string,
    formerRefOf: (crd: KnownCrd) => string | undefined = () => undefined,
  ) => {
    const offers = Map.groupBy(offered, keyOf);
    return new Map(
      Array.from(refs, ([key, ref]) => [
        key,
        definedRefs.get(ref) ??
          settle(ref, offers.get(key)!, offers.get(key)!.map(formerRefOf)),
      ]),
    );
  };
  const apis = settleAll(wanted.apis, crd => crd.name);
  const operators = settleAll(
    wanted.operators,
    crd => crd.operator.id,
    ({ formerOperator: id }) => id && operatorRef(id, settings),
  );
  return { choice: { apis, operators, notices }, definedRefs, assignments };
}
