import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import {
  COVERAGE_STATUSES,
  isCurrent,
  type CoverageItem,
  type CoverageResponse,
  type CoverageStatus,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { lookupOf, pathOf } from '@capstan-gitops/core';
import type { z } from 'zod';
import {
  filterText,
  lowerCaseFilter,
  oneOf,
  pageQuery,
} from '../../http/input';
import type { Row, Rows } from '../../ownership/OwnershipIndex';
import type { VisibleRow } from '../../ownership/Visibility';
import type { SharedServices } from '../../services/SharedServices';
import { Explainer } from './Explainer';
import type { Registrations } from './Registrations';
import { surveyOf, type Survey } from './survey';

export const coverageQuery = pageQuery.extend({
  status: oneOf(COVERAGE_STATUSES),
  cluster: filterText,
  search: lowerCaseFilter,
});

type Query = z.output<typeof coverageQuery>;

const NOT_GAPS: CoverageStatus[] = ['left-out', 'catalogued'];

/** Without `component:default/`, in which many short searches would be found. */
const nameIn = (ref: string) => ref.replace(/^\w+:(default\/)?/, '');

/** An item that is described only if it is on the page. */
type Entry = () => Omit<CoverageItem, 'status'>;

/** Compares what runs with what the catalog holds. */
export class Coverage {
  /** Each goes when its rows do, so nothing is held while nobody reads. */
  readonly #surveys = new WeakMap<Rows, Promise<Survey>>();

  constructor(
    private readonly services: SharedServices,
    private readonly registrations: Registrations,
  ) {}

  async read(
    credentials: BackstageCredentials,
    query: Query,
  ): Promise<CoverageResponse> {
    const { mirror, ownership, visibility, workloads } = this.services;
    const rights = await visibility.rightsOf(credentials);
    // Taken before the rows too, which may date from before a cluster's first list.
    const wasCertain = this.#isAllRead();
    const [rows, registered] = await Promise.all([
      ownership.read(),
      this.registrations.read(),
    ]);
    const survey = await this.#surveyOf(rows);
    const [view, readable, otherOwners] = await Promise.all([
      visibility.viewOf(rows, credentials, rights),
      visibility.readableAmong(registered.serviceRefs, credentials, rights),
      this.registrations.existing(survey.otherOwners),
    ]);
    const known = new Set([...registered.groups, ...otherOwners]);
    const isCertain = wasCertain && this.#isAllRead();
    const explainer = new Explainer({
      workloads,
      rows: rows.rows,
      survey,
      view,
      known,
      isCertain,
      services: registered,
    });

    const { search = '', cluster, status } = query;
    const lists = new Map(COVERAGE_STATUSES.map(it => [it, [] as Entry[]]));
    const ownerless = new Set<string>();
    const services = this.#servicesNamed(search, rows);
    for (const row of [...rows.rows.values(), ...services]) {
      if (cluster && row.object.cluster !== cluster) continue;
      const seen = view(row);
      if (!seen || (search && !matches(seen, search))) continue;
      const link = explainer.ownerlessLink(seen);
      if (link) {
        if (ownerless.has(link.ref)) continue;
        ownerless.add(link.ref);
        lists.get('no-owner')?.push(() => explainer.ownerless(seen, link));
      } else if (row.entities.length > 0) {
        lists.get('catalogued')?.push(() => explainer.placed(seen));
      } else {
        const isLeftOut = survey.leftOut.has(row) || services.has(row);
        const list = lists.get(isLeftOut ? 'left-out' : 'no-component');
        list?.push(() => explainer.absent(row));
      }
    }
    // They are in no cluster.
    for (const [at, ref] of cluster ? [] : registered.serviceRefs.entries()) {
      const entity = registered.services[at];
      if (survey.running.has(ref) || readable?.has(ref) === false) continue;
      // The two reads of the catalog differ in age, so a new selector may not have been tried.
      if (lookupOf(entity) && !survey.tried.has(ref)) continue;
      if (!nameIn(ref).includes(search) && ref !== search) continue;
      const list = lists.get(isCertain ? 'not-running' : 'unconfirmed');
      list?.push(() => explainer.notRunning(entity));
    }
    lists.delete(isCertain ? 'unconfirmed' : 'not-running');

    const sought = [...lists]
      .filter(([it]) =>
        status ? isSameList(it, status) : search || !NOT_GAPS.includes(it),
      )
      .flatMap(([it, entries]) => entries.map(entry => ({ it, entry })));
    return {
      items: sought
        .slice(query.offset, query.offset + query.limit)
        .map(({ it, entry }) => ({ status: it, ...entry() })),
      total: sought.length,
      facets: {
        statuses: Array.from(lists, ([value, { length: count }]) => ({
          value,
          count,
        })),
      },
      restricted: !(rights.readsAll && rights.readsUncatalogued),
      sources: workloads.graph.sources(),
      errors: mirror.supplierErrors(),
    };
  }

  #isAllRead(): boolean {
    const { mirror, workloads } = this.services;
    const sources = workloads.graph.sources();
    return (
      sources.length > 0 &&
      sources.every(isCurrent) &&
      mirror.supplierErrors().length === 0
    );
  }

  #surveyOf(rows: Rows): Promise<Survey> {
    const survey =
      this.#surveys.get(rows) ?? surveyOf(rows, this.services.workloads);
    this.#surveys.set(rows, survey);
    return survey;
  }

  /** Services are half of a fleet and never a gap, so they are only looked up by name. */
  #servicesNamed(search: string, rows: Rows): Set<Row> {
    const { ownership, workloads } = this.services;
    const name = search.slice(search.indexOf('/') + 1);
    const found = new Set<Row>();
    for (const it of name ? workloads.components.namespaces() : []) {
      const { cluster, name: namespace } = it.object;
      const object = { cluster, namespace, kind: 'Service', name };
      if (it.workload(object)) found.add(ownership.serviceRow(object, rows));
    }
    return found;
  }
}

function matches({ row, entity }: VisibleRow, search: string): boolean {
  return (
    pathOf(row.object).includes(search) ||
    (entity !== undefined &&
      (entity.ref === search || nameIn(entity.ref).includes(search)))
  );
}

/** An outage must not empty the list that a page has open. */
function isSameList(a: CoverageStatus, b: CoverageStatus): boolean {
  const idle: CoverageStatus[] = ['not-running', 'unconfirmed'];
  return a === b || (idle.includes(a) && idle.includes(b));
}
