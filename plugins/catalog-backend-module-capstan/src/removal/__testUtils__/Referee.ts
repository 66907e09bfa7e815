/* eslint-disable jest/no-standalone-expect -- A test calls these methods. */
import { GRACE_MS, HOLD_MS, type Lab } from './lab';

/** A new leader finds what is missing within two seconds. */
const NOTICE_MS = 2_500;
const CHECK_MS = 1_000;

export interface Event {
  kind: 'deploy' | 'delete' | 'replace' | 'confirm' | 'nothing';
  /** What is deployed, or lost. */
  names: string[];
  /** Whether it happens while no leader runs. */
  isUnseen: boolean;
  thenWait: number;
}

const refOf = (name: string) => `component:default/${name}`;

/** Plays events on a lab, and checks each second what must be kept and what must be gone. */
export class Referee {
  readonly running: Set<string>;
  readonly #ages: Map<string, string>;
  /** For each that is lost and still kept: when it went, and its earliest removal. */
  readonly #missing = new Map<string, { at: number; safeUntil: number }>();
  #startedAt = 0;
  #troubledAt = 0;

  constructor(
    private readonly lab: Lab,
    names: string[],
    private readonly seen: Record<'holds' | 'removals' | 'returns', number>,
  ) {
    this.running = new Set(names);
    this.#ages = new Map(names.map(it => [it, lab.claimOn(it).createdAt]));
  }

  async play({ kind, names, isUnseen, thenWait }: Event): Promise<void> {
    const { lab, running } = this;
    const now = Date.now();
    const isLoss = kind === 'delete' || kind === 'replace';
    const lost = names.filter(name => isLoss && running.has(name));
    const isMost = lost.length >= 5 && lost.length > running.size / 2;
    const isCalm = this.#missing.size === 0 && now - this.#troubledAt > 20_000;
    const mustHold = isCalm && (kind === 'replace' || isMost);
    const act = () => {
      if (kind === 'replace') lab.put('Namespace', 'kube-system');
      if (kind === 'deploy') names.forEach(name => this.#deploy(name));
      for (const name of lost) {
        lab.delete(name);
        running.delete(name);
        const safeUntil = now + (mustHold ? HOLD_MS : GRACE_MS);
        this.#missing.set(name, { at: now, safeUntil });
      }
    };
    if (isUnseen) {
      await lab.restart(act);
      this.#startedAt = now;
    } else {
      act();
    }
    if (kind === 'replace') this.#troubledAt = now;
    // Lets the leader save, so that the next one knows what this one did.
    await jest.advanceTimersByTimeAsync(5);

    if (kind === 'confirm') await this.#confirm();
    if (mustHold && lost.length > 0) {
      await this.pass(3_000);
      expect((await lab.published()).entityRefs).toEqual(lost.map(refOf));
      this.seen.holds++;
    }
    await this.pass(thenWait);
  }

  async pass(ms: number): Promise<void> {
    for (let left = ms; left > 0; left -= CHECK_MS) {
      const before = await this.lab.published();
      await jest.advanceTimersByTimeAsync(CHECK_MS);
      const holds = [before, await this.lab.published()].filter(Boolean);
      if (holds.length > 0) this.#troubledAt = Date.now();
      this.#check(holds.flatMap(it => it.entityRefs));
    }
  }

  #deploy(name: string): void {
    this.lab.deploy(name);
    this.running.add(name);
    if (this.#missing.delete(name)) this.seen.returns++;
  }

  async #confirm(): Promise<void> {
    const published = await this.lab.published();
    if (!published) return;
    await this.lab.confirm(published.hold.id);
    for (const it of this.#missing.values()) it.safeUntil = it.at + GRACE_MS;
  }

  #check(held: string[]): void {
    const now = Date.now();
    const expectAsEver = (name: string) =>
      expect(this.lab.claimOn(name)).toMatchObject({
        createdAt: this.#ages.get(name),
        inherited: { owner: 'group:default/retail' },
      });
    this.running.forEach(name => expectAsEver(name));
    for (const [name, { at, safeUntil }] of this.#missing) {
      if (!this.lab.claimOn(name)) {
        expect(now).toBeGreaterThanOrEqual(safeUntil);
        this.#missing.delete(name);
        this.seen.removals++;
        continue;
      }
      expectAsEver(name);
      // Past its grace, only a hold that says so may keep it.
      const waited = now - Math.max(at, this.#startedAt);
      if (waited > NOTICE_MS + GRACE_MS) expect(held).toContain(refOf(name));
    }
  }
}
