import type { RunningTask } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { LeaderTasks } from '../leader/LeaderTasks';
import { Sender, type SenderServices } from './Sender';
import { SentNotifications } from './SentNotifications';

type Start = (sent: SentNotifications, sender: Sender) => RunningTask;

/** Runs the features' notifiers on the leader. They share one record, so that none repeats another. */
export class Notifiers {
  readonly #starts: Start[] = [];

  constructor(
    private readonly services: SenderServices,
    private readonly leaderTasks: LeaderTasks,
  ) {}

  add(start: Start): void {
    this.#starts.push(start);
    if (this.#starts.length > 1) return;
    this.leaderTasks.add(async (knex, lease) => {
      const sent = await SentNotifications.load(knex, lease);
      const sender = new Sender(this.services);
      const running = this.#starts.map(it => it(sent, sender));
      return {
        stop: async () =>
          void (await Promise.all(running.map(it => it.stop()))),
      };
    });
  }
}
