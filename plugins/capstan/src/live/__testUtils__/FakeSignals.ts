/** A stand-in for the signals client, whose socket the test controls. */
export class FakeSignals {
  subscriptions = new Set<{ channel: string; callback(message): void }>();
  /** Like the stock client after a clean close: deaf until the next subscribe. */
  gaveUp = false;
  /** How often the last subscription went, which closes the stock socket. */
  drops = 0;

  subscribe(channel: string, callback) {
    const subscription = { channel, callback };
    this.subscriptions.add(subscription);
    this.gaveUp = false;
    return {
      unsubscribe: () => {
        this.subscriptions.delete(subscription);
        if (this.subscriptions.size === 0) this.drops++;
      },
    };
  }

  publish(channel: string, message = {}) {
    if (this.gaveUp) return;
    for (const subscription of [...this.subscriptions]) {
      if (subscription.channel === channel) subscription.callback(message);
    }
  }
}
