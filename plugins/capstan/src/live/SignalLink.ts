import type { SignalApi } from '@backstage/plugin-signals-react';
import {
  HEARTBEAT_CHANNEL,
  HEARTBEAT_INTERVAL_MS,
} from '@capstan-gitops/backstage-plugin-capstan-common';

/** A longer wait between heartbeats may have hidden a reconnection. */
const GAP_MS = HEARTBEAT_INTERVAL_MS + 1_000;
/** Two missed heartbeats mean that the socket is not delivering. */
export const SILENCE_MS = HEARTBEAT_INTERVAL_MS * 2.5;

export type LinkState = 'connecting' | 'live' | 'interrupted';

interface LinkListener {
  channel: string;
  /** A signal came, or one may have been missed. */
  onChange(): void;
  onState(state: LinkState): void;
}

/**
 * Capstan's use of the app's one signals socket, shared by all views.
 *
 * The stock client tells nobody when its socket is down, and replays nothing.
 * It gives up for good after a clean close (1000 or 1001, which a restarting
 * proxy sends) or a missing token, and never notices a half-open socket. So
 * this class watches for heartbeats, and resubscribes when they stop.
 */
export class SignalLink {
  private readonly listeners = new Set<LinkListener>();
  /** Listeners whose subscription no heartbeat has followed yet. */
  private readonly unconfirmed = new Set<LinkListener>();
  private readonly subscriptions = new Map<string, { unsubscribe(): void }>();
  /** When each backend replica was last heard. */
  private readonly replicas = new Map<unknown, number>();
  private state: LinkState = 'connecting';
  private lastHeartbeat = 0;
  private watchdog?: ReturnType<typeof setTimeout>;

  constructor(private readonly signals: SignalApi | undefined) {}

  /** Reports the present state at once. Returns a function that stops listening. */
  listen(listener: LinkListener): () => void {
    if (this.listeners.size === 0) {
      this.state = this.signals ? 'connecting' : 'interrupted';
      this.restartWatchdog();
    }
    this.listeners.add(listener);
    this.unconfirmed.add(listener);
    this.syncSubscriptions();
    listener.onState(this.state);

    return () => {
      this.listeners.delete(listener);
      this.unconfirmed.delete(listener);
      this.syncSubscriptions();
      if (this.listeners.size === 0) clearTimeout(this.watchdog);
    };
  }

  private syncSubscriptions() {
    const wanted = new Set([...this.listeners].map(({ channel }) => channel));
    if (wanted.size > 0) wanted.add(HEARTBEAT_CHANNEL);

    for (const [channel, subscription] of this.subscriptions) {
      if (!wanted.has(channel)) {
        subscription.unsubscribe();
        this.subscriptions.delete(channel);
      }
    }
    for (const channel of wanted) {
      if (!this.subscriptions.has(channel)) this.subscribe(channel);
    }
  }

  private subscribe(channel: string) {
    if (!this.signals) return;
    try {
      this.subscriptions.set(
        channel,
        this.signals.subscribe(channel, message =>
          this.onSignal(channel, message.replica),
        ),
      );
    } catch {
      // The stock client needs crypto.randomUUID, which plain-HTTP origins lack.
      this.setState('interrupted');
    }
  }

  private onSignal(channel: string, replica: unknown) {
    if (channel === HEARTBEAT_CHANNEL) {
      this.onHeartbeat(replica);
      return;
    }
    for (const listener of this.listeners) {
      if (listener.channel === channel) listener.onChange();
    }
  }

  // Only the replica that served a view signals for it. If that one has gone,
  // reading again hands the view to another.
  private hasLostReplica(heard: unknown): boolean {
    this.replicas.set(heard, Date.now());
    const lost = [...this.replicas].filter(
      ([, heardAt]) => Date.now() - heardAt > GAP_MS,
    );
    for (const [replica] of lost) this.replicas.delete(replica);
    return lost.length > 0;
  }

  private onHeartbeat(replica: unknown) {
    const afterGap =
      this.hasLostReplica(replica) ||
      this.state !== 'live' ||
      Date.now() - this.lastHeartbeat > GAP_MS;
    const behind = [...(afterGap ? this.listeners : this.unconfirmed)];
    this.lastHeartbeat = Date.now();
    this.unconfirmed.clear();
    this.restartWatchdog();
    this.setState('live');
    for (const listener of behind) listener.onChange();
  }

  private restartWatchdog() {
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(() => this.onSilence(), SILENCE_MS);
  }

  private onSilence() {
    this.setState('interrupted');
    // Unsubscribe from everything first: the client closes its socket with its last
    // subscription. If another plugin keeps it open, writing to it reveals a dead socket.
    for (const subscription of this.subscriptions.values()) {
      subscription.unsubscribe();
    }
    this.subscriptions.clear();
    this.syncSubscriptions();
    this.restartWatchdog();
  }

  private setState(state: LinkState) {
    if (state === this.state) return;
    this.state = state;
    for (const listener of this.listeners) listener.onState(state);
  }
}
