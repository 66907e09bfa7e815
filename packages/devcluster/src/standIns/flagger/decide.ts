import type { Canary, CanaryStatus } from './model';

export type Readiness = 'ready' | 'coming' | 'stuck';

/** What a pass over a Canary finds. */
export interface Findings {
  /** A hash of the target's pod template. */
  revision: string;
  target: Readiness;
  primary: Readiness;
  successRate: number;
  /** The names of the webhooks that do not pass. */
  refusing: string[];
}

/** What a pass does. Events are in Flagger's words, since Capstan reads them. */
export interface Decision {
  status?: Partial<CanaryStatus>;
  scale?: 'up' | 'down';
  promotes?: boolean;
  notes?: string[];
  warnings?: string[];
}

const AFRESH = { canaryWeight: 0, iterations: 0, failedChecks: 0 };

/** One interval of Flagger's work on a Canary whose primary exists. */
class Pass {
  readonly status: CanaryStatus;
  readonly analysis: Canary['spec']['analysis'];
  readonly name: string;
  readonly target: string;

  constructor(
    private readonly canary: Canary,
    private readonly found: Findings,
  ) {
    const { metadata, spec, status } = canary;
    this.status = { ...AFRESH, ...status };
    this.analysis = spec.analysis;
    this.name = `${metadata.name}.${metadata.namespace}`;
    this.target = `${spec.targetRef.name}.${metadata.namespace}`;
  }

  decide(): Decision {
    const { phase, lastAppliedSpec, lastPromotedSpec } = this.status;
    const { revision } = this.found;
    const isNew = revision !== lastAppliedSpec && revision !== lastPromotedSpec;
    switch (phase) {
      case undefined:
        return { status: { ...AFRESH, phase: 'Initializing' } };
      case 'Initializing':
        return this.ifPrimaryIsReady(() => this.settle('Initialized'));
      case 'Waiting':
        return this.ifPrimaryIsReady(() => this.start());
      case 'Progressing':
      case 'WaitingPromotion':
        return this.ifPrimaryIsReady(() =>
          isNew ? this.begin('Restarting analysis for') : this.analyse(),
        );
      case 'Promoting':
      case 'Finalising':
        return this.finish();
      default:
        if (isNew) return this.ifPrimaryIsReady(() => this.start());
        // This is all that a revert changes.
        return phase === 'Failed' && revision !== lastAppliedSpec
          ? { status: { lastAppliedSpec: revision } }
          : {};
    }
  }

  private ifPrimaryIsReady(next: () => Decision): Decision {
    if (this.found.primary === 'stuck') return this.fail();
    return this.found.primary === 'ready' ? next() : {};
  }

  private hooks(type: string) {
    return (this.analysis.webhooks ?? [])
      .filter(it => (it.type ?? 'rollout') === type)
      .map(({ name }) => name);
  }

  private refusing(type: string) {
    return this.hooks(type).find(it => this.found.refusing.includes(it));
  }

  private halt(why: string) {
    return [`Halt ${this.name} advancement ${why}`];
  }

  private settle(phase: string): Decision {
    const { revision } = this.found;
    const hashes = { lastAppliedSpec: revision, lastPromotedSpec: revision };
    return { status: { phase, ...hashes }, scale: 'down' };
  }

  private fail(...reasons: string[]): Decision {
    const lastAppliedSpec = this.found.revision;
    return {
      status: { ...AFRESH, phase: 'Failed', lastAppliedSpec },
      scale: 'down',
      warnings: [...reasons, `Canary failed! Scaling down ${this.name}`],
    };
  }

  private start(): Decision {
    const gate = this.refusing('confirm-rollout');
    if (!gate) return { ...this.begin('Scaling up'), scale: 'up' };
    if (this.status.phase === 'Waiting') return {};
    const warnings = this.halt(`waiting for approval ${gate}`);
    return { status: { phase: 'Waiting' }, warnings };
  }

  private begin(how: string): Decision {
    const lastAppliedSpec = this.found.revision;
    return {
      status: { ...AFRESH, phase: 'Progressing', lastAppliedSpec },
      notes: [`New revision detected! ${how} ${this.target}`],
    };
  }

  private analyse(): Decision {
    const { name, target, found, analysis } = this;
    const { failedChecks } = this.status;
    if (found.target === 'coming') return {};
    if (found.target === 'stuck')
      return this.fail(
        `canary deployment ${target} not ready: waiting for rollout to finish: 0 of 1 (readyThreshold 100%) updated replicas are available`,
      );
    const asking = this.hooks('rollback').find(
      it => !found.refusing.includes(it),
    );
    if (asking)
      return this.fail(
        `Rollback check ${asking} passed`,
        `Rolling back ${name} manual webhook invoked`,
      );
    if (failedChecks >= (analysis.threshold || 1))
      return this.fail(
        `Rolling back ${name} failed checks threshold reached ${failedChecks}`,
      );

    const failure = this.failedCheck();
    if (failure) {
      const status = { failedChecks: failedChecks + 1 };
      return { status, warnings: this.halt(failure) };
    }
    const hasRouter = this.canary.spec.provider !== 'kubernetes';
    const goal = analysis.iterations || (hasRouter ? 0 : 10);
    return goal
      ? this.iterate(goal, hasRouter && Boolean(analysis.match?.length))
      : this.shift();
  }

  private failedCheck(): string | undefined {
    const { phase, canaryWeight, iterations } = this.status;
    if (phase === 'Progressing' && canaryWeight === 0 && iterations === 0) {
      const hook = this.refusing('pre-rollout');
      return hook && `pre-rollout check ${hook} failed {}`;
    }
    const hook = this.refusing('rollout');
    if (hook) return `external check ${hook} failed {}`;
    const { successRate } = this.found;
    const min = this.analysis.metrics?.find(
      it => it.name === 'request-success-rate',
    )?.thresholdRange?.min;
    return min && successRate < min
      ? `success rate ${successRate.toFixed(2)}% < ${min}%`
      : undefined;
  }

  private shift(): Decision {
    const { phase, canaryWeight } = this.status;
    const { stepWeight = 0, stepWeights = [], maxWeight } = this.analysis;
    if (phase === 'WaitingPromotion') return this.atGate(0) ?? this.promote();
    const gate = this.refusing('confirm-traffic-increase');
    if (gate) {
      const why = `waiting for traffic increase approval ${gate}`;
      return { warnings: this.halt(why) };
    }
    if (canaryWeight >= (stepWeights.at(-1) ?? (maxWeight || 100)))
      return this.atGate(0) ?? this.promote();
    const next =
      stepWeights.find(it => it > canaryWeight) ?? canaryWeight + stepWeight;
    return { status: { canaryWeight: Math.min(next, 100) } };
  }

  private iterate(goal: number, isABTest: boolean): Decision {
    const { iterations } = this.status;
    const next = { status: { iterations: iterations + 1 } };
    if (iterations < goal) return next;
    // Blue-green takes one more, in which the canary gets all traffic.
    const isLast = isABTest || iterations > goal;
    return this.atGate(goal) ?? (isLast ? this.promote() : next);
  }

  private atGate(goal: number): Decision | undefined {
    const gate = this.refusing('confirm-promotion');
    if (!gate) return undefined;
    const phase = 'WaitingPromotion';
    return {
      status: { phase, canaryWeight: 0, iterations: goal - 1 },
      warnings:
        this.status.phase === phase
          ? []
          : this.halt(`waiting for promotion approval ${gate}`),
    };
  }

  private promote(): Decision {
    return { status: { phase: 'Promoting' }, promotes: true };
  }

  private finish(): Decision {
    if (this.found.primary === 'coming') return {};
    if (this.found.primary === 'stuck')
      return {
        status: { ...AFRESH, phase: 'Failed', canaryWeight: 100 },
        warnings: [`Promotion of ${this.target} failed, primary not ready:`],
      };
    return this.status.phase === 'Promoting'
      ? { status: { phase: 'Finalising', canaryWeight: 0, iterations: 0 } }
      : this.settle('Succeeded');
  }
}

/** What Flagger does to a Canary in one interval. */
export const decide = (canary: Canary, found: Findings): Decision =>
  canary.spec.suspend ? {} : new Pass(canary, found).decide();
