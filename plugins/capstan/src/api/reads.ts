import * as api from '@capstan-gitops/backstage-plugin-capstan-common';
import { entityPath, kindParam, objectPath, toParams } from './requests';

/** The fields of an answer that must be lists, or the answer is rejected. */
type Lists<T> = Array<keyof T & string>;

/** Gets a path under `/api/capstan`. */
type Get = <T>(path: string, lists: Lists<T>) => Promise<T>;

/** Something that a view keeps current. */
export interface Read<T> {
  /** The channel whose signals say that the data has changed. */
  channel: string;
  /** Equal for reads that load the same data. */
  key: string;
  load(get: Get): Promise<T>;
}

interface Range {
  offset: number;
  limit: number;
}

export interface MetricsQuery {
  environment?: string;
  days?: string;
}

function read<T>(channel: string, path: string, lists: Lists<T>): Read<T> {
  return { channel, key: path, load: get => get<T>(path, lists) };
}

const ofEntity = <T>(ref: string, path: string, lists: Lists<T>) =>
  read<T>(api.entityChannel(ref), entityPath(ref) + path, lists);

const history = (
  ref: string,
  query: { environment?: string; before?: string; limit: number },
) =>
  ofEntity<api.HistoryResponse>(ref, `/history?${toParams(query)}`, [
    'items',
    'environments',
    'gaps',
  ]);

const crdPath = (crd: string) => `/resources/${encodeURIComponent(crd)}`;

/** Everything that the pages read from the backend. `ref` is an entity ref. */
export const reads = {
  deployments: (ref: string) =>
    ofEntity<api.DeploymentsResponse>(ref, '/deployments', [
      'environments',
      'placements',
      'sources',
      'problems',
    ]),
  /** The backend reads Pods and Events for this, so only an open view may ask. */
  pods: (ref: string, workload: api.ObjectRef) =>
    ofEntity<api.PodsResponse>(
      ref,
      `/pods${objectPath(workload)}?${toParams({ kind: kindParam(workload) })}`,
      ['gaps'],
    ),
  infrastructure: (ref: string) =>
    ofEntity<api.InfrastructureResponse>(ref, '/infrastructure', [
      'trees',
      'withheld',
      'gaps',
    ]),
  /** The backend reads Events for this, so only an open view may ask. */
  infrastructureEvents(ref: string, node: api.InfrastructureEventsQuery) {
    const { cluster, group, kind, namespace, name } = node;
    const query = new URLSearchParams({
      cluster,
      group,
      kind,
      namespace,
      name,
    });
    return ofEntity<api.InfrastructureEventsResponse>(
      ref,
      `/infrastructure/events?${query}`,
      ['gaps'],
    );
  },
  environments: (query: api.EnvironmentsQuery) =>
    read<api.EnvironmentsResponse>(
      api.ROLLOUTS_CHANNEL,
      `/environments?${toParams(query)}`,
      ['items', 'sources', 'errors'],
    ),
  matrix: (query: api.MatrixQuery) =>
    read<api.MatrixResponse>(
      api.ROLLOUTS_CHANNEL,
      `/environments/matrix?${toParams(query)}`,
      ['environments', 'items', 'sources', 'errors'],
    ),
  history,
  /** Enough of each environment's history to find its last good version. */
  latestReleases(ref: string, environments: string[]) {
    const pages = environments.map(environment =>
      history(ref, { environment, limit: 10 }),
    );
    return {
      channel: api.entityChannel(ref),
      key: pages.map(it => it.key).join(),
      load: (get: Get) => Promise.all(pages.map(it => it.load(get))),
    };
  },
  promotions: (ref: string) =>
    ofEntity<api.PromotionsResponse>(ref, '/promotions', [
      'offers',
      'rollbacks',
      'items',
    ]),
  metrics: (ref: string, query: MetricsQuery) =>
    ofEntity<api.MetricsResponse>(ref, `/metrics?${toParams(query)}`, [
      'environments',
      'trend',
      'releases',
      'gaps',
    ]),

  clusters: () =>
    read<api.ClustersResponse>(api.CLUSTERS_CHANNEL, '/clusters', [
      'clusters',
      'errors',
    ]),
  problems: (query: Range & { cluster?: string }) =>
    read<api.ProblemsResponse>(
      api.CLUSTERS_CHANNEL,
      `/problems?${toParams(query)}`,
      ['items', 'errors'],
    ),
  coverage: (query: api.CoverageQuery) =>
    read<api.CoverageResponse>(
      api.COVERAGE_CHANNEL,
      `/coverage?${toParams(query)}`,
      ['items', 'sources', 'errors'],
    ),
  /** Every hold, or only those that affect one entity. */
  holds: (ref?: string) =>
    read<api.HoldsResponse>(
      api.HOLDS_CHANNEL,
      `${ref ? entityPath(ref) : ''}/holds`,
      ['holds'],
    ),

  policy: (ref: string, query: api.PolicyQuery) =>
    ofEntity<api.PolicyResponse>(ref, `/policy?${toParams(query)}`, [
      'items',
      'placements',
      'gaps',
    ]),
  policySummary: (ref: string) =>
    ofEntity<api.PolicySummaryResponse>(ref, '/policy/summary', [
      'worst',
      'placements',
      'gaps',
    ]),
  /** The rankings, and a page of rows unless the caller may not read that list. */
  policyOverview(
    query: api.PolicyOverviewQuery,
    list: 'results' | 'unattached',
    range: Range,
  ) {
    const rankings = `/policy?${toParams(query)}`;
    const rows = `/policy/${list}?${toParams({ ...query, ...range })}`;
    async function load(get: Get) {
      const overview = await get<api.PolicyOverviewResponse>(rankings, [
        'policies',
        'teams',
        'clusters',
        'gaps',
        'errors',
      ]);
      if (list === 'unattached' && !overview.unattached) return { overview };
      return { overview, page: await get<api.PolicyPage>(rows, ['items']) };
    }
    return { channel: api.POLICY_CHANNEL, key: rankings + rows, load };
  },

  resources: (ref: string) =>
    ofEntity<api.ResourcesResponse>(ref, '/resources', [
      'items',
      'clusters',
      'sources',
      'gaps',
    ]),
  schema: (
    ref: string,
    crd: string,
    choice: { cluster?: string; version?: string },
  ) =>
    ofEntity<api.SchemaResponse>(
      ref,
      `${crdPath(crd)}/schema?${toParams(choice)}`,
      ['fields', 'versions'],
    ),
  instances: (ref: string, crd: string, range: Range) =>
    ofEntity<api.InstancesResponse>(
      ref,
      `${crdPath(crd)}/instances?${toParams(range)}`,
      ['items', 'gaps'],
    ),
  operator: (by: { entityRef: string } | { id: string }) =>
    read<api.OperatorResponse>(
      api.OPERATORS_CHANNEL,
      'id' in by
        ? `/operators/${encodeURIComponent(by.id)}`
        : `${entityPath(by.entityRef)}/operator`,
      ['installs', 'links', 'sources', 'gaps'],
    ),
  usage: (ref: string) =>
    read<api.UsageResponse>(api.OPERATORS_CHANNEL, `${entityPath(ref)}/usage`, [
      'clusters',
      'gaps',
    ]),
  upgrades: () =>
    read<api.UpgradesResponse>(api.OPERATORS_CHANNEL, '/operators', [
      'items',
      'clusters',
      'sources',
      'gaps',
      'errors',
    ]),

  microfrontends: (ref: string) =>
    ofEntity<api.MicrofrontendsResponse>(ref, '/microfrontends', [
      'clusters',
      'microFrontends',
      'webComponents',
      'classes',
      'sources',
    ]),
  explanation: (ref: string, query: api.ExplanationQuery) =>
    read<api.ExplanationResponse>(
      api.MICROFRONTENDS_CHANNEL,
      `${entityPath(ref)}/microfrontends/explain?${toParams(query)}`,
      ['classes', 'sources'],
    ),

  forms: () =>
    read<api.FormListResponse>(api.FORMS_CHANNEL, '/v1/schema', [
      'items',
      'katalogs',
    ]),
  formSchema: (target: string) =>
    read<api.FormSchemaResponse>(
      api.FORMS_CHANNEL,
      `/v1/schema?${toParams({ target })}`,
      ['order', 'required'],
    ),
  retirement: ({ target, name, namespace }: api.EditableResource) =>
    read<api.RetirementPlan>(
      api.FORMS_CHANNEL,
      `/v1/retirements/${encodeURIComponent(target)}/${encodeURIComponent(name)}?${toParams({ namespace })}`,
      [
        'files',
        'prunings',
        'parts',
        'entities',
        'dependents',
        'unknowns',
        'warnings',
      ],
    ),
  origin: (ref: string) =>
    ofEntity<api.EntityOriginResponse>(ref, '/origin', ['anchors']),
  entityForms: (ref: string) =>
    read<api.EntityFormsResponse>(
      api.FORMS_CHANNEL,
      `${entityPath(ref)}/forms`,
      ['resources', 'problems'],
    ),
};
