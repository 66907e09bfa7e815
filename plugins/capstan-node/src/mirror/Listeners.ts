import { messageOf } from './failures';

interface Subscription<T> {
  listener: (event: T) => void;
  failed: boolean;
}

/** A set of listeners, in which one that fails affects no other. */
export class Listeners<T> {
  // Replaced, never changed, so that listeners may come and go during an event.
  private subscriptions: Subscription<T>[] = [];

  /** `onError` hears of each listener's first failure. */
  constructor(private readonly onError: (message: string, event: T) => void) {}

  add(listener: (event: T) => void, backlog: Iterable<T> = []): () => void {
    const subscription = { listener, failed: false };
    this.subscriptions = [...this.subscriptions, subscription];
    for (const event of backlog) this.call(subscription, event);
    return () => {
      subscription.listener = () => {};
      this.subscriptions = this.subscriptions.filter(
        other => other !== subscription,
      );
    };
  }

  emit(event: T): void {
    for (const subscription of this.subscriptions) {
      this.call(subscription, event);
    }
  }

  private call(subscription: Subscription<T>, event: T): void {
    const fail = (error: unknown) => {
      if (!subscription.failed) this.onError(messageOf(error), event);
      subscription.failed = true;
    };
    try {
      const result: unknown = subscription.listener(event);
      if (result instanceof Promise) result.catch(fail);
    } catch (error) {
      fail(error);
    }
  }
}
