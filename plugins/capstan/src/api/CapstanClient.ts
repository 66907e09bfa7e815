import {
  createApiRef,
  type DiscoveryApi,
  type FetchApi,
} from '@backstage/frontend-plugin-api';
import type {
  ApplyAccepted,
  FormPreviewResponse,
  FormValues,
  LogQuery,
  ObjectRef,
  PolicyExportQuery,
  Promotion,
  PromotionPlan,
  PromotionRequest,
  RemovalHold,
  RetirementAccepted,
  RetirementRequest,
  RollbackRequest,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MetricsQuery, Read } from './reads';
import { RequestError, SwitchedOffError } from './RequestError';
import {
  entityPath,
  field,
  hasLists,
  kindParam,
  objectPath,
  toParams,
} from './requests';

const ACTION_ROUTES = {
  workload: 'workloads',
  rollout: 'rollouts',
  delivery: 'deliveries',
};

/** The part of a placement that an action is for. */
export type ActionPart = keyof typeof ACTION_ROUTES;

interface ActionRequest {
  entityRef: string;
  part: ActionPart;
  object: ObjectRef;
  action: string;
  resourceVersion?: string;
}

export interface LogRequest extends Omit<LogQuery, 'kind'> {
  entityRef: string;
  workload: ObjectRef;
  pod: string;
}

export interface Submission {
  target: string;
  values: FormValues;
  /** For an edit: the version that it started from. */
  version?: string;
}

/** A promotion or a rollback, by its route. */
export type GitChange =
  | { route: 'promotions'; body: PromotionRequest }
  | { route: 'rollbacks'; body: RollbackRequest };

const ACTION_TIMEOUT_MS = 30_000;
/** For exports, and for what reads or writes Git. */
const LONG_TIMEOUT_MS = 120_000;

export const capstanApiRef = createApiRef<CapstanClient>({
  id: 'plugin.capstan.client',
});

/** Calls the backend's routes. Every error's message can be shown to the user. */
export class CapstanClient {
  constructor(
    private readonly apis: { discovery: DiscoveryApi; fetchApi: FetchApi },
  ) {}

  read<T>({ load }: Read<T>, signal: AbortSignal): Promise<T> {
    return load(<Body>(path: string, lists: string[]) =>
      this.request(path, { signal }, body => hasLists<Body>(body, lists)),
    );
  }

  /** Refused with status 409 if the hold is over. */
  async confirmRemoval({ cluster, id }: RemovalHold): Promise<void> {
    await this.request(
      `/holds/${encodeURIComponent(cluster)}/${encodeURIComponent(id)}/confirm`,
      { method: 'POST', signal: AbortSignal.timeout(ACTION_TIMEOUT_MS) },
      (body): body is object => field(body, 'id') === id,
    );
  }

  exportPolicy(query: PolicyExportQuery): Promise<Blob> {
    return this.download(`/policy/export.csv?${toParams(query)}`);
  }

  exportMetrics(entityRef: string, query: MetricsQuery): Promise<Blob> {
    const params = toParams({ ...query, format: 'csv' });
    return this.download(`${entityPath(entityRef)}/metrics?${params}`);
  }

  planChange(entityRef: string, change: GitChange, signal: AbortSignal) {
    const timeout = AbortSignal.timeout(LONG_TIMEOUT_MS);
    return this.request(
      `${entityPath(entityRef)}/${change.route}?dryRun=true`,
      post(change.body, AbortSignal.any([signal, timeout])),
      body => hasLists<PromotionPlan>(body, ['changes', 'gates', 'warnings']),
    );
  }

  /** Refused with status 409 unless the plan is still at `version`. */
  makeChange(entityRef: string, change: GitChange, version: string) {
    return this.request(
      `${entityPath(entityRef)}/${change.route}`,
      post({ ...change.body, version }, AbortSignal.timeout(LONG_TIMEOUT_MS)),
      body => hasLists<Promotion>(body, ['changes']),
    );
  }

  previewForm(
    { target, values, version }: Submission,
    dryRun: boolean,
    signal: AbortSignal,
  ) {
    const timeout = AbortSignal.timeout(ACTION_TIMEOUT_MS);
    const lists = ['violations', 'visible', 'children'];
    return this.request(
      `/v1/preview?${toParams({ version, dryRun })}`,
      post({ ...values, target }, AbortSignal.any([signal, timeout])),
      body => hasLists<FormPreviewResponse>(body, lists),
    );
  }

  applyForm({ target, values, version }: Submission) {
    return this.request(
      `/v1/apply?${toParams({ version })}`,
      post({ ...values, target }, AbortSignal.timeout(LONG_TIMEOUT_MS)),
      (body): body is ApplyAccepted => field(body, 'accepted') === true,
    );
  }

  /** Refused with status 409 unless the resource is still at `version`. */
  retire({ target, version }: RetirementRequest) {
    return this.request(
      '/v1/retirements',
      post({ target, version }, AbortSignal.timeout(LONG_TIMEOUT_MS)),
      (body): body is RetirementAccepted => field(body, 'accepted') === true,
    );
  }

  /** Refused with status 409 unless the object is still at `resourceVersion`. */
  async act(request: ActionRequest): Promise<void> {
    const { entityRef, object, action, resourceVersion } = request;
    const route = ACTION_ROUTES[request.part] + objectPath(object, action);
    const timeout = AbortSignal.timeout(ACTION_TIMEOUT_MS);
    await this.request(
      `${entityPath(entityRef)}/${route}`,
      post({ resourceVersion, kind: object.kind }, timeout),
      (body): body is object => field(body, 'action') === action,
    );
  }

  /** A container's log, as it arrives. Only the signal ends one that is followed. */
  openLog(request: LogRequest, signal: AbortSignal) {
    const { entityRef, workload, pod, ...query } = request;
    const params = toParams({ ...query, kind: kindParam(workload) });
    return this.request(
      `${entityPath(entityRef)}/pods${objectPath(workload, pod, 'log')}?${params}`,
      { signal },
      (body): body is ReadableStream<Uint8Array> =>
        body instanceof ReadableStream,
    );
  }

  private download(path: string) {
    return this.request(
      path,
      { signal: AbortSignal.timeout(LONG_TIMEOUT_MS) },
      (body): body is Blob => body instanceof Blob,
    );
  }

  private async request<T>(
    path: string,
    init: RequestInit,
    isAnswer: (body: unknown) => body is T,
  ): Promise<T> {
    const baseUrl = await this.apis.discovery.getBaseUrl('capstan');
    const response = await this.apis.fetchApi
      .fetch(`${baseUrl}${path}`, init)
      .catch((cause: unknown) => {
        throw new Error('The Backstage backend could not be reached.', {
          cause,
        });
      });
    const body = await readBody(response);
    const { status } = response;
    const error = field(body, 'error');
    if (!response.ok && field(error, 'switchedOff') === true) {
      const message = String(field(error, 'message'));
      throw new SwitchedOffError(message, status);
    }
    if (!response.ok)
      throw new RequestError(describeFailure(status, body), status);
    if (!isAnswer(body)) {
      throw new RequestError(
        'The answer was not Capstan’s. Check that its backend plugin is installed, and that no proxy answers in its place.',
        status,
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
  const type = response.headers.get('content-type') ?? '';
  if (response.ok && type.startsWith('text/plain')) return response.body;
  if (!type.startsWith('text/csv'))
    return response.json().catch(() => undefined);
  return response.blob().catch((cause: unknown) => {
    throw new Error('The download was cut short.', { cause });
  });
}

function describeFailure(status: number, body: unknown): string {
  const message = field(field(body, 'error') ?? body, 'message');
  if (typeof message === 'string' && message) {
    // A refusal is an everyday answer, in words that are meant for the user.
    return status === 403
      ? message
      : `The backend answered ${status}: ${message}`;
  }
  return status === 404
    ? 'The backend answered 404. Check that Capstan’s backend plugin is installed.'
    : `The backend answered ${status}.`;
}
