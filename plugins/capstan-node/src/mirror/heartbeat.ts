import { readErrorBody, type Api } from './api';
import { asFailure, type ReadFailure } from './failures';

export interface HeartbeatOptions {
  api: Api;
  intervalMs: number;
  signal: AbortSignal;
  /** `recovered` is set for the first answer after a time without any. */
  onAnswer(sentAt: number, recovered: boolean): void;
  /** The request failed, so the open watches may be broken too. */
  onDoubt(): void;
  onSilence(failure: ReadFailure): void;
}

/**
 * Asks a cluster for its version at a steady pace, because a quiet watch and a
 * dead one look alike. Requests may overlap, so one that hangs delays no other.
 */
export function startHeartbeat(options: HeartbeatOptions): void {
  const { api, intervalMs, signal, onAnswer, onDoubt, onSilence } = options;
  let lastAnswered = 0;
  let down = false;

  async function beat() {
    const sentAt = Date.now();
    try {
      const response = await api.open({ path: '/version', signal });
      await readErrorBody(response);
      if (response.status >= 500) {
        down = true;
        onDoubt();
        return;
      }
      lastAnswered = Math.max(lastAnswered, sentAt);
      onAnswer(sentAt, down);
      down = false;
    } catch (error) {
      const failure = asFailure(error);
      // An open watch does not need new credentials.
      if (signal.aborted || failure.type === 'credentials') return;
      const outdated = lastAnswered > sentAt;
      down ||= !outdated;
      if (failure.type === 'stalled' && !outdated) onSilence(failure);
      else onDoubt();
    }
  }

  const timer = setInterval(beat, intervalMs).unref();
  signal.addEventListener('abort', () => clearInterval(timer));
}
