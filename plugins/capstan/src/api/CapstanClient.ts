import {
  createApiRef,
  type DiscoveryApi,
  type FetchApi,
} from '@backstage/frontend-plugin-api';
import type {
  ApplyAccepted,
  ClustersResponse,
  DeploymentsResponse,
  EntityFormsResponse,
  EnvironmentsQuery,
  EnvironmentsResponse,
  ExplanationQuery,
  ExplanationResponse,
  FleetPolicyQuery,
  FleetPolicyResponse,
  FormListResponse,
  FormPreviewResponse,
  FormSchemaResponse,
  FormValues,
  HoldsResponse,
  InstancesResponse,
  MicrofrontendsResponse,
  ObjectRef,
  OperatorResponse,
  PolicyExportQuery,
  PolicyPage,
  PolicyQuery,
  PolicyResponse,
  PolicySummaryResponse,
  ProblemsResponse,
  RemovalHold,
  ResourcesResponse,
  SchemaResponse,
  UpgradesResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RequestError, SwitchedOffError } from './RequestError';
import { entityPath, field, hasLists, toParams } from './requests';

interface ProblemsQuery {
  cluster?: string;
  offset: number;
  limit: number;
}

interface ActionRequest {
  entityRef: string;
  part: 'rollout' | 'delivery';
  object: ObjectRef;
  action: string;
  resourceVersion?: string;
}

export interface Submission {
  target: string;
  values: FormValues;
  /** For an edit: the version that it started from. */
  version?: string;
}

const ACTION_TIMEOUT_MS = 30_000;
/** For exports and form submissions. */
const LONG_TIMEOUT_MS = 120_000;

export const capstanApiRef = createApiRef<CapstanClient>({
  id: 'plugin.capstan.client',
});

/** Calls the backend's routes. Every error's message can be shown to the user. */
export class CapstanClient {
  private readonly discovery: DiscoveryApi;
  private readonly fetchApi: FetchApi;

  constructor(deps: { discovery: DiscoveryApi; fetchApi: FetchApi }) {
    this.discovery = deps.discovery;
    this.fetchApi = deps.fetchApi;
  }

  getDeployments(entityRef: string, signal: AbortSignal) {
    return this.get<DeploymentsResponse>(
      `${entityPath(entityRef)}/deployments`,
      ['environments', 'placements', 'sources', 'problems'],
      signal,
    );
  }

  getClusters(signal: AbortSignal) {
    return this.get<ClustersResponse>(
      '/clusters',
      ['clusters', 'errors'],
      signal,
    );
  }

  /** Every hold, or only those that affect one entity. */
  getHolds(entityRef: string | undefined, signal: AbortSignal) {
    const path = `${entityRef ? entityPath(entityRef) : ''}/holds`;
    return this.get<HoldsResponse>(path, ['holds'], signal);
  }

  /** Refused with status 409 if the hold is over. */
  async confirmRemoval({ cluster, id }: RemovalHold): Promise<void> {
    await this.request(
      `/holds/${encodeURIComponent(cluster)}/${encodeURIComponent(id)}/confirm`,
      { method: 'POST', signal: AbortSignal.timeout(ACTION_TIMEOUT_MS) },
      (body): body is object => field(body, 'id') === id,
    );
  }

  getProblems({ cluster, offset, limit }: ProblemsQuery, signal: AbortSignal) {
    const query = toParams({ cluster, offset: String(offset), limit });
    return this.get<ProblemsResponse>(
      `/problems?${query}`,
      ['items', 'errors'],
      signal,
    );
  }

  getEnvironments(query: EnvironmentsQuery, signal: AbortSignal) {
    return this.get<EnvironmentsResponse>(
      `/environments?${toParams(query)}`,
      ['items', 'sources', 'errors'],
      signal,
    );
  }

  getPolicy(entityRef: string, query: PolicyQuery, signal: AbortSignal) {
    return this.get<PolicyResponse>(
      `${entityPath(entityRef)}/policy?${toParams(query)}`,
      ['items', 'placements', 'gaps'],
      signal,
    );
  }

  getPolicySummary(entityRef: string, signal: AbortSignal) {
    return this.get<PolicySummaryResponse>(
      `${entityPath(entityRef)}/policy/summary`,
      ['worst', 'placements', 'gaps'],
      signal,
    );
  }

  /** The rankings, and a page of rows unless the caller may not read that list. */
  async getFleetPolicy(
    query: FleetPolicyQuery,
    list: 'results' | 'unattached',
    range: { offset: number; limit: number },
    signal: AbortSignal,
  ) {
    const fleet = await this.get<FleetPolicyResponse>(
      `/policy?${toParams(query)}`,
      ['policies', 'teams', 'clusters', 'gaps', 'errors'],
      signal,
    );
    if (list === 'unattached' && !fleet.unattached) return { fleet };
    const path = `/policy/${list}?${toParams({ ...query, ...range })}`;
    return { fleet, page: await this.get<PolicyPage>(path, ['items'], signal) };
  }

  exportPolicy(query: PolicyExportQuery): Promise<Blob> {
    return this.request(
      `/policy/export.csv?${toParams(query)}`,
      { signal: AbortSignal.timeout(LONG_TIMEOUT_MS) },
      (body): body is Blob => body instanceof Blob,
    );
  }

  getResources(entityRef: string, signal: AbortSignal) {
    return this.get<ResourcesResponse>(
      `${entityPath(entityRef)}/resources`,
      ['items', 'clusters', 'sources', 'gaps'],
      signal,
    );
  }

  getSchema(
    entityRef: string,
    crd: string,
    choice: { cluster?: string; version?: string },
    signal: AbortSignal,
  ) {
    const path = `${crdPath(entityRef, crd)}/schema?${toParams(choice)}`;
    return this.get<SchemaResponse>(path, ['fields', 'versions'], signal);
  }

  getInstances(
    entityRef: string,
    crd: string,
    { offset, limit }: { offset: number; limit: number },
    signal: AbortSignal,
  ) {
    const path = `${crdPath(entityRef, crd)}/instances?offset=${offset}&limit=${limit}`;
    return this.get<InstancesResponse>(path, ['items', 'gaps'], signal);
  }

  getOperator(by: { entityRef: string } | { id: string }, signal: AbortSignal) {
    return this.get<OperatorResponse>(
      'id' in by
        ? `/operators/${encodeURIComponent(by.id)}`
        : `${entityPath(by.entityRef)}/operator`,
      ['installs', 'links', 'sources', 'gaps'],
      signal,
    );
  }

  getUpgrades(signal: AbortSignal) {
    return this.get<UpgradesResponse>(
      '/operators',
      ['items', 'clusters', 'sources', 'gaps', 'errors'],
      signal,
    );
  }

  getMicrofrontends(entityRef: string, signal: AbortSignal) {
    return this.get<MicrofrontendsResponse>(
      `${entityPath(entityRef)}/microfrontends`,
      ['clusters', 'microFrontends', 'webComponents', 'classes', 'sources'],
      signal,
    );
  }

  getExplanation(
    entityRef: string,
    query: ExplanationQuery,
    signal: AbortSignal,
  ) {
    const path = `${entityPath(entityRef)}/microfrontends/explain?${toParams(query)}`;
    return this.get<ExplanationResponse>(path, ['classes', 'sources'], signal);
  }

  getForms(signal: AbortSignal) {
    return this.get<FormListResponse>(
      '/v1/schema',
      ['items', 'katalogs'],
      signal,
    );
  }

  getFormSchema(target: string, signal: AbortSignal) {
    const path = `/v1/schema?${toParams({ target })}`;
    return this.get<FormSchemaResponse>(path, ['order', 'required'], signal);
  }

  getEntityForms(entityRef: string, signal: AbortSignal) {
    const path = `${entityPath(entityRef)}/forms`;
    return this.get<EntityFormsResponse>(
      path,
      ['resources', 'problems'],
      signal,
    );
  }

  previewForm(
    { target, values, version }: Submission,
    dryRun: boolean,
    signal: AbortSignal,
  ) {
    const timeout = AbortSignal.timeout(ACTION_TIMEOUT_MS);
    return this.request(
      `/v1/preview?${toParams({ version, dryRun })}`,
      post({ ...values, target }, AbortSignal.any([signal, timeout])),
      body =>
        hasLists<FormPreviewResponse>(body, [
          'violations',
          'visible',
          'children',
        ]),
    );
  }

  applyForm({ target, values, version }: Submission) {
    return this.request(
      `/v1/apply?${toParams({ version })}`,
      post({ ...values, target }, AbortSignal.timeout(LONG_TIMEOUT_MS)),
      (body): body is ApplyAccepted => field(body, 'accepted') === true,
    );
  }

  /** Refused with status 409 unless the rollout is still at `resourceVersion`. */
  async act(request: ActionRequest): Promise<void> {
    const { entityRef, object, action, resourceVersion } = request;
    const folder = request.part === 'rollout' ? 'rollouts' : 'deliveries';
    const target = [object.cluster, object.namespace, object.name, action]
      .map(encodeURIComponent)
      .join('/');
    await this.request(
      `${entityPath(entityRef)}/${folder}/${target}`,
      post(
        { resourceVersion, kind: object.kind },
        AbortSignal.timeout(ACTION_TIMEOUT_MS),
      ),
      (body): body is object => field(body, 'action') === action,
    );
  }

  private get<T>(
    path: string,
    lists: Array<keyof T & string>,
    signal: AbortSignal,
  ): Promise<T> {
    return this.request(path, { signal }, body => hasLists<T>(body, lists));
  }

  private async request<T>(
    path: string,
    init: RequestInit,
    isAnswer: (body: unknown) => body is T,
  ): Promise<T> {
    const baseUrl = await this.discovery.getBaseUrl('capstan');
    const response = await this.fetchApi
      .fetch(`${baseUrl}${path}`, init)
      .catch((cause: unknown) => {
        throw new Error('The Backstage backend could not be reached.', {
          cause,
        });
      });
    const body = await readBody(response);
    const error = field(body, 'error');
    if (!response.ok && field(error, 'switchedOff') === true) {
      const message = String(field(error, 'message'));
      throw new SwitchedOffError(message, response.status);
    }
    if (!response.ok) {
      throw new RequestError(
        describeFailure(response.status, body),
        response.status,
      );
    }
    if (!isAnswer(body)) {
      throw new RequestError(
        'The answer was not Capstan’s. Check that its backend plugin is installed, and that no proxy answers in its place.',
        response.status,
      );
    }
    return body;
  }
}

function post(body: object, signal: AbortSignal): RequestInit {
  const headers = { 'content-type': 'application/json' };
  return { method: 'POST', headers, body: JSON.stringify(body), signal };
}

async function readBody(response: Response): Promise<unknown> {
  if (!response.headers.get('content-type')?.startsWith('text/csv'))
    return response.json().catch(() => undefined);
  return response.blob().catch((cause: unknown) => {
    throw new Error('The download was cut short.', { cause });
  });
}

function crdPath(entityRef: string, crd: string): string {
  return `${entityPath(entityRef)}/resources/${encodeURIComponent(crd)}`;
}

function describeFailure(status: number, body: unknown): string {
  const message = field(field(body, 'error') ?? body, 'message');
  if (typeof message === 'string' && message) {
    return `The backend answered ${status}: ${message}`;
  }
  return status === 404
    ? 'The backend answered 404. Check that Capstan’s backend plugin is installed.'
    : `The backend answered ${status}.`;
}
