import { Cancelled, CelError, Unknown } from './failures';

const EXPRESSION_COST = 1_000_000;
const EXPRESSION_WORK = 10_000_000;

/**
 * Puts two limits on one expression. `cost` follows the API server's prices, so that
 * both stop at about the same point. `work` counts operations that are cheap on the
 * server but slow here, such as joining lists.
 */
export class Meter {
  cost = 0;
  work = 0;

  charge(cost: number): void {
    this.cost += cost;
    if (this.cost > EXPRESSION_COST) {
      // Cost above the limit does not count against the binding's budget.
      this.cost = EXPRESSION_COST;
      throw new Cancelled(
        new CelError('operation cancelled: actual cost limit exceeded'),
      );
    }
  }

  /** The price of reading through text. */
  chargeText(length: number): void {
    this.charge(Math.ceil(length / 10));
  }

  /** Call it before the work, so that nothing too large is ever built. */
  spend(work: number): void {
    this.work += work;
    if (this.work > EXPRESSION_WORK) {
      this.work = EXPRESSION_WORK;
      throw new Cancelled(
        new Unknown('the expression takes too many steps to check offline'),
      );
    }
  }
}
