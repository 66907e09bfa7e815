import { compile, type Program } from './cel/compile';
import { Unknown } from './cel/failures';
import { CompileError } from './cel/syntax';
import type { PolicySpec } from './schema';

export interface Expression {
  source: string;
  run: Program;
}

const INPUTS = [
  'object',
  'oldObject',
  'request',
  'namespaceObject',
  'authorizer',
  'authorizer.requestResource',
];

/** A ValidatingAdmissionPolicy with its expressions compiled. */
export class Policy {
  readonly conditions: Expression[];
  /** By full name, such as `variables.replicas`. */
  readonly variables = new Map<string, Expression>();
  readonly validations: {
    test: Expression;
    message: string;
    messageExpression?: Expression;
  }[];
  readonly auditAnnotations: Expression[];
  /** The expressions that did not compile. Running one gives "could not evaluate". */
  readonly compileProblems: string[] = [];

  constructor(
    readonly name: string,
    readonly spec: PolicySpec,
  ) {
    const names = new Set(spec.paramKind ? [...INPUTS, 'params'] : INPUTS);
    const prepare = (source: string, field: string) =>
      this.#compile(source, field, names);

    this.conditions = spec.matchConditions.map(({ expression }, at) =>
      prepare(expression, `matchConditions[${at}].expression`),
    );
    // A variable sees only the earlier ones, so there can be no cycle.
    for (const [at, variable] of spec.variables.entries()) {
      const fullName = `variables.${variable.name}`;
      if (names.has(fullName)) continue;
      this.variables.set(
        fullName,
        prepare(variable.expression, `variables[${at}].expression`),
      );
      names.add(fullName);
    }
    this.validations = spec.validations.map((it, at) => ({
      test: prepare(it.expression, `validations[${at}].expression`),
      message:
        it.message?.trim() || `failed expression: ${it.expression.trim()}`,
      messageExpression: it.messageExpression
        ? prepare(it.messageExpression, `validations[${at}].messageExpression`)
        : undefined,
    }));
    this.auditAnnotations = spec.auditAnnotations.map((it, at) =>
      prepare(it.valueExpression, `auditAnnotations[${at}].valueExpression`),
    );
  }

  #compile(source: string, field: string, names: Set<string>): Expression {
    try {
      return { source, run: compile(source, names) };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      // It may be a mistake, or a function of a newer Kubernetes.
      const problem = `spec.${field} does not compile: ${error.message}`;
      this.compileProblems.push(problem);
      const unknown = new Unknown(problem);
      return {
        source,
        run() {
          throw unknown;
        },
      };
    }
  }
}
