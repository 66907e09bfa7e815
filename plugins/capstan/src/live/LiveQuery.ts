import { statusOf, SwitchedOffError, toError } from '../api/RequestError';
import type { LinkState, SignalLink } from './SignalLink';
import { Store } from './Store';

export const REQUEST_TIMEOUT_MS = 10_000;
export const RETRY_MS = 5_000;
export const POLL_MS = 10_000;
/** Each request also renews the backend's subscription, which would otherwise expire. */
export const REFRESH_MS = 30_000;

/** Tells the backend's own 404 for an entity from that of a proxy. */
const NOT_IN_CATALOG = ' is not in the catalog';

export interface LiveSnapshot<T> {
  /** The last answer, and the ISO time at which it was asked for. */
  loaded?: { data: T; at: string };
  /** Why the last request failed, if it did. */
  failure?: {
    reason: string;
    forbidden: boolean;
    switchedOff?: true;
    /** The entity has left the catalog. */
    gone?: true;
  };
  link: LinkState;
}

/** Whether a request failed for a reason other than permissions or a disabled feature. */
export function isOutage(failure: LiveSnapshot<unknown>['failure']): boolean {
  return failure !== undefined && !failure.forbidden && !failure.switchedOff;
}

interface LiveQueryOptions<T> {
  link: SignalLink;
  channel: string;
  load(signal: AbortSignal): Promise<T>;
}

/** Keeps one view's data current, with at most one request in flight. */
export class LiveQuery<T> extends Store<LiveSnapshot<T>> {
  private running = false;
  private stopListening?: () => void;
  private request?: AbortController;
  private changedDuringRequest = false;
  /** The request's deadline while there is one; otherwise the next request. */
  private timer?: ReturnType<typeof setTimeout>;
  private settledAt = 0;

  constructor(private readonly options: LiveQueryOptions<T>) {
    super({ link: 'connecting' });
  }

  /** Fetches now, and keeps the data current until {@link LiveQuery.pause}. */
  resume() {
    if (this.running) return;
    this.running = true;
    this.refresh();
    this.stopListening = this.options.link.listen({
      channel: this.options.channel,
      onChange: this.refresh,
      onState: link => {
        this.publish({ ...this.snapshot, link });
        if (!this.request) this.scheduleNext();
      },
    });
  }

  /** Keeps the data, and leaves no request, timer or subscription behind. */
  pause() {
    this.running = false;
    this.stopListening?.();
    this.stopListening = undefined;
    this.endRequest();
  }

  readonly refresh = () => {
    if (!this.running) return;
    if (this.request) {
      this.changedDuringRequest = true;
    } else {
      void this.fetch();
    }
  };

  private async fetch() {
    const request = new AbortController();
    const at = new Date().toISOString();
    this.request = request;
    this.changedDuringRequest = false;
    // A timer rather than an abort signal alone, since the wait for a token
    // comes before the request and does not listen to the signal.
    const late = `The backend did not answer within ${REQUEST_TIMEOUT_MS / 1000} seconds.`;
    this.setTimer(REQUEST_TIMEOUT_MS, () => this.fail(new Error(late)));
    try {
      const data = await this.options.load(request.signal);
      if (this.request === request) this.settle({ loaded: { data, at } });
    } catch (error) {
      if (this.request === request) this.fail(error);
    }
  }

  private fail(error: unknown) {
    const status = statusOf(error);
    const reason = toError(error).message;
    const forbidden = status === 403;
    const switchedOff = error instanceof SwitchedOffError || undefined;
    const gone =
      (status === 404 && reason.endsWith(NOT_IN_CATALOG)) || undefined;
    const keepsData = !forbidden && !switchedOff && !gone;
    this.settle({
      loaded: keepsData ? this.snapshot.loaded : undefined,
      failure: { reason, forbidden, switchedOff, gone },
    });
  }

  private settle(result: Omit<LiveSnapshot<T>, 'link'>) {
    this.endRequest();
    this.settledAt = Date.now();
    this.snapshot = { ...result, link: this.snapshot.link };
    if (this.changedDuringRequest) {
      this.refresh();
    } else {
      this.scheduleNext();
    }
    this.publish(this.snapshot);
  }

  private endRequest() {
    clearTimeout(this.timer);
    this.request?.abort();
    this.request = undefined;
  }

  private scheduleNext() {
    const { failure, link } = this.snapshot;
    let interval = link === 'live' ? REFRESH_MS : POLL_MS;
    if (isOutage(failure) && !failure?.gone) interval = RETRY_MS;
    // The wall clock can be set back, which must not postpone the request.
    const waited = Math.max(0, Date.now() - this.settledAt);
    this.setTimer(Math.max(0, interval - waited), this.refresh);
  }

  private setTimer(delayMs: number, action: () => void) {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, delayMs);
  }
}
