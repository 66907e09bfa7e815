import { type Entity, stringifyEntityRef } from '@backstage/catalog-model';
import {
  isKind,
  type ObjectRef,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { SetMap } from '../../collections';
import { objectKey, type StringMap } from '../../kubernetes';
import { STOCK } from '../annotations/stock';
import { admitClaims } from '../components/admission';
import type { ComponentIndex } from '../components/ComponentIndex';
import { targetOrSelf } from '../declaration';
import type { WorkloadSettings } from '../settings';
import {
  derivedLookupOf,
  matchesLookup,
  parseLookup,
  recordedPlacements,
  type WorkloadLookup,
} from './recorded';
import { formatSelector, missingStockAnnotations } from './stockAnnotations';

/**
 * Tries the selector that Capstan gives Backstage's Kubernetes plugin on every
 * workload's pods, annotated or not.
 */
export class SelectorCheck {
  readonly #byLabel = new Map<string, SetMap<ObjectRef>>();
  #revision?: number;

  constructor(
    private readonly index: ComponentIndex,
    private readonly settings: WorkloadSettings,
  ) {}

  problemsOf(entity: Entity): Problem[] {
    const entityRef = stringifyEntityRef(entity);
    const own = recordedPlacements(entity).flatMap(
      ({ cluster, namespace, kind, group, name, guest }) =>
        guest ? [] : { cluster, namespace, kind, group, name },
    );
    return this.#check(derivedLookupOf(entity), own).map(problem => ({
      ...problem,
      entityRef,
    }));
  }

  /** The components that have a problem, unless their entity sets a selector of its own. */
  refsWithSelectorProblems(): string[] {
    return this.index.entityRefs().filter(ref => {
      const { claims } = admitClaims(this.index.claimsOn(ref), this.settings);
      if (claims.length === 0) return false;
      const prefix = this.settings.annotationPrefix;
      const lookup = parseLookup(missingStockAnnotations(claims, {}, prefix));
      const objects = claims.map(it => it.object);
      return this.#check(lookup, objects).length > 0;
    });
  }

  #check(lookup: WorkloadLookup | undefined, objects: ObjectRef[]): Problem[] {
    const own = objects.filter(it => !isKind(it, 'Service'));
    if (!lookup || own.length === 0) return [];
    const finds = (object: ObjectRef) =>
      matchesLookup(lookup, object, this.#podLabelsOf(object) ?? {});
    const problem = (object: ObjectRef, outcome: string): Problem => ({
      type: 'selector',
      object,
      message: `The Kubernetes tab's selector, ${formatSelector(lookup.selector)}, ${outcome}.`,
      fix: `Give each of the component's workloads, and its pod template, the label ${STOCK.id} with a value of its own.`,
    });

    const problems = own
      .filter(object => this.#podLabelsOf(object) && !finds(object))
      .map(object => problem(object, "misses this workload's pods"));
    const ownKeys = new Set(
      own.flatMap(object => [object, this.#templateOf(object)].map(objectKey)),
    );
    const isOwn = (object: ObjectRef) => {
      const declaration = this.index.declarationOf(object) ?? {};
      return ownKeys.has(objectKey(targetOrSelf({ object, declaration })));
    };
    const [{ key, values }] = lookup.selector;
    // The other workloads are not named, since the reader may have no right to know of them.
    const findsOthers = values.some(value =>
      [...this.#labelled(key).get(value)].some(
        object => !isOwn(object) && finds(object),
      ),
    );
    if (findsOthers)
      problems.push(problem(own[0], "also finds another workload's pods"));
    return problems;
  }

  /** The object that holds a workload's pod template. */
  #templateOf(object: ObjectRef): ObjectRef {
    const ref = this.index.declarationOf(object)?.workloadRef;
    return ref ? { ...object, group: undefined, ...ref } : object;
  }

  /** Nothing where the labels cannot be known, as for a custom kind with no pod template. */
  #podLabelsOf(object: ObjectRef): StringMap | undefined {
    if (isKind(object, 'Service')) return undefined;
    const declaration = this.index.declarationOf(this.#templateOf(object));
    const labels = { ...declaration?.selector, ...declaration?.podLabels };
    return Object.keys(labels).length > 0 || isKind(object, 'CronJob')
      ? labels
      : undefined;
  }

  /** The workloads by the value that their pods have for a label. */
  #labelled(key: string): SetMap<ObjectRef> {
    if (this.#revision !== this.index.revision) this.#byLabel.clear();
    this.#revision = this.index.revision;
    const known = this.#byLabel.get(key);
    if (known) return known;
    const byValue = new SetMap<ObjectRef>();
    for (const { object, declaration } of this.index.workloads()) {
      const value = declaration.podLabels[key] ?? declaration.selector[key];
      if (value) byValue.add(value, object);
    }
    this.#byLabel.set(key, byValue);
    return byValue;
  }
}
