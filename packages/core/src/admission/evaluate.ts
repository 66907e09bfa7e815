import {
  attempt,
  Cancelled,
  CelError,
  isFailure,
  Unknown,
  type Failure,
} from './cel/failures';
import { encodeUtf8 } from './cel/library/conversions';
import { trimSpace } from './cel/library/strings';
import { Meter } from './cel/Meter';
import { typeOf, type Value } from './cel/values';
import type { Inputs } from './inputs';
import type { Expression, Policy } from './Policy';

/** A violation, error or unknown result that may deny an object. */
export interface Objection {
  /** An `error` is one that the server would meet too. */
  cause: 'violation' | 'error' | 'unknown';
  message: string;
  /** Under `failurePolicy: Fail`, it denies whatever the binding's actions are. */
  ignoresActions?: boolean;
}

const BINDING_COST = 10_000_000;
const BINDING_WORK = 30_000_000;
const MAX_MESSAGE_BYTES = 5 * 1024;
const OVER_BUDGET = new CelError(
  'validation failed due to running out of cost budget, no further validation rules will be run',
);
const TOO_SLOW = new Unknown(
  'the policy takes too many steps to check offline',
);

/** Runs one policy's expressions on one object and param, within one budget. */
class Evaluation {
  readonly #variables = new Map<string, Value | Failure>();
  #cost = 0;
  #work = 0;

  constructor(
    private readonly policy: Policy,
    private readonly inputs: Inputs,
  ) {}

  get exhaustion(): Failure | undefined {
    if (this.#cost > BINDING_COST) return OVER_BUDGET;
    return this.#work > BINDING_WORK ? TOO_SLOW : undefined;
  }

  run({ run }: Expression): Value | Failure {
    if (this.exhaustion) return this.exhaustion;
    const meter = new Meter();
    const read = (name: string) => this.#read(name);
    try {
      return attempt(() => run({ meter, read, locals: [] }));
    } catch (thrown) {
      if (thrown instanceof Cancelled) return thrown.failure;
      // The stack or a string has reached the engine's limit.
      if (thrown instanceof RangeError) return TOO_SLOW;
      throw thrown;
    } finally {
      this.#cost += meter.cost;
      this.#work += meter.work;
    }
  }

  #read(name: string): Value {
    const variable = this.policy.variables.get(name);
    if (variable && !this.#variables.has(name)) {
      const result = this.run(variable);
      const prefix = `composited variable "${name.split('.')[1]}" fails to evaluate`;
      this.#variables.set(
        name,
        result instanceof CelError
          ? new CelError(`${prefix}: ${result.message}`)
          : result,
      );
    }
    const value = variable ? this.#variables.get(name)! : this.inputs[name];
    if (isFailure(value)) throw value;
    return value;
  }
}

function objectionTo(failure: Failure, expression?: Expression): Objection {
  if (failure instanceof Unknown)
    return { cause: 'unknown', message: failure.reason };
  const prefix = expression
    ? `expression '${expression.source}' resulted in error: `
    : '';
  return { cause: 'error', message: prefix + failure.message };
}

function usableMessage(result: Value | Failure | undefined) {
  if (typeof result !== 'string') return undefined;
  const message = trimSpace(result);
  const isUsable =
    message !== '' &&
    !message.includes('\n') &&
    encodeUtf8(message).length <= MAX_MESSAGE_BYTES;
  return isUsable ? message : undefined;
}

function validate(policy: Policy, inputs: Inputs): Objection[] {
  const evaluation = new Evaluation(policy, inputs);
  const objections = policy.validations.flatMap(
    ({ test, message, messageExpression }): Objection[] => {
      const result = evaluation.run(test);
      if (result === true) return [];
      if (isFailure(result)) return [objectionTo(result, test)];
      const computed = messageExpression && evaluation.run(messageExpression);
      const text = usableMessage(computed) ?? message;
      return [{ cause: 'violation', message: text }];
    },
  );
  const isOverBudget = evaluation.exhaustion === OVER_BUDGET;
  return isOverBudget ? [objectionTo(OVER_BUDGET)] : objections;
}

function annotate(policy: Policy, inputs: Inputs): Objection[] {
  const evaluation = new Evaluation(policy, inputs);
  return policy.auditAnnotations.flatMap((expression): Objection[] => {
    const result = evaluation.run(expression);
    // Its value changes no verdict, and it often holds the user's name.
    if (result instanceof Unknown) return [];
    if (result instanceof CelError)
      return [{ ...objectionTo(result, expression), ignoresActions: true }];
    if (result === null || typeof result === 'string') return [];
    const message = `valueExpression '${expression.source}' resulted in unsupported return type: ${typeOf(result)}. Return type must be either string or null.`;
    return [{ cause: 'error', message, ignoresActions: true }];
  });
}

/** Marks objections as unknown when it is not known whether the policy applies. */
export function inDoubt(objections: Objection[], doubt?: Unknown): Objection[] {
  if (!doubt) return objections;
  return objections.map(objection => {
    if (objection.cause === 'unknown') return objection;
    const message = `${doubt.reason}. If the policy applies: ${objection.message}`;
    return { ...objection, cause: 'unknown', message };
  });
}

/** Gives `undefined` if a match condition rules the object out. */
export function evaluate(
  policy: Policy,
  inputs: Inputs,
): Objection[] | undefined {
  const early = new Evaluation(policy, { ...inputs, namespaceObject: null });
  const errors = new Set<string>();
  let doubt: Unknown | undefined;
  for (const condition of policy.conditions) {
    const result = early.run(condition);
    if (result === false) return undefined;
    if (result instanceof Unknown) doubt ??= result;
    if (result instanceof CelError)
      errors.add(objectionTo(result, condition).message);
  }
  if (errors.size === 0) {
    const all = [...validate(policy, inputs), ...annotate(policy, inputs)];
    return inDoubt(all, doubt);
  }
  const joined = [...errors].join(', ');
  const message = errors.size > 1 ? `[${joined}]` : joined;
  return inDoubt([{ cause: 'error', message }], doubt);
}
