import { identityOf, messageOf, valueAt, type Fields } from '../kubernetes';
import { childrenOf } from './children/childrenOf';
import { describeForm } from './input/describeForm';
import { Draft } from './input/Draft';
import { lacksGroup, shownFields } from './input/visibility';
import { nameDraft } from './input/identity';
import { inputOf, rememberedInput } from './input/inputOf';
import { specPath } from './katalog/syntax';
import type {
  FormField,
  FormInput,
  InputContext,
  InputReview,
  ResourceReview,
  ReviewContext,
  Violation,
} from './model';
import { Evaluation } from './Scope';
import type { Target } from './Target';
import { isError, storageViolations, validate } from './validate';
import { copyOf, scalarOf, setAt } from './values';

const error = (field: string, message: string): Violation => ({
  field,
  message,
  severity: 'error',
});

/**
 * Reports a missing clock or list of instances for any resource, so that a Katalog works for
 * all or for none.
 */
function missingContextErrors({ definition }: Target, context: ReviewContext) {
  const needs = [
    [!context.now && definition.clockKey, 'the clock'],
    [!context.instances && definition.instancesKey, 'other instances (unique)'],
  ] as const;
  return needs.flatMap(([key, what]) => {
    const message = `${key} depends on ${what}, so the result would not be repeatable`;
    return key ? error(key, message) : [];
  });
}

function normalizeAndValidate(
  target: Target,
  resource: Fields,
  form: { shown: FormField[]; values: Fields },
  evaluation: Evaluation,
) {
  const raw = evaluation.scope(resource);
  const normal = copyOf(resource);
  const violations: Violation[] = [];
  const templates = target.definition.entry.normalize?.spec ?? {};
  for (const [key, source] of Object.entries(templates)) {
    const path = specPath(key);
    try {
      const text = raw.render(source);
      if (text !== valueAt(resource, ...path))
        setAt(normal, path, text === '' ? undefined : scalarOf(text));
    } catch (cause) {
      const message = `${target.key}.normalize.spec.${key}: ${messageOf(cause)}`;
      const input = raw.keyReadBy(source);
      violations.push({
        ...error(path.join('.'), message),
        ...(input && { key: input }),
      });
    }
  }
  const scope = evaluation.scope(normal);
  const broken = validate(target, form.shown, form.values, scope);
  return {
    scope,
    violations: [...broken, ...withoutRepeats(violations, broken)],
  };
}

/** Drops violations about an input that has an error already, as the Katalog's own message is better. */
function withoutRepeats(violations: Violation[], known: Violation[]) {
  const keys = new Set(known.filter(isError).map(({ key }) => key));
  return violations.filter(({ key }) => key === undefined || !keys.has(key));
}

const evaluationOf = ({ definition }: Target, context: ReviewContext) =>
  new Evaluation(definition.templates, definition.fields, context);

/** Normalizes a resource, validates it and gives its children. Never throws. */
export function reviewResource(
  target: Target,
  resource: Fields,
  context: ReviewContext,
): ResourceReview {
  const obstacles = missingContextErrors(target, context);
  if (!identityOf(resource).name)
    obstacles.push(error('metadata.name', 'name is required'));
  if (obstacles.length > 0) return { violations: obstacles, children: [] };

  const evaluation = evaluationOf(target, context);
  const { fields } = describeForm(target);
  const input = inputOf(target, resource);
  const shown = shownFields(fields, input, evaluation, resource);
  const values = Object.fromEntries(
    target.definition.fields
      .filter(field => field.outputs)
      .map(field => [field.key, rememberedInput(field, resource)]),
  );
  const { scope, violations } = normalizeAndValidate(
    target,
    resource,
    { shown, values },
    evaluation,
  );
  if (violations.some(isError)) return { violations, children: [] };
  const made = childrenOf(target, scope);
  return { ...made, violations: [...violations, ...made.violations] };
}

/** Flat input to a resource, its violations and its children. Never throws. */
export function reviewInput(
  target: Target,
  input: FormInput,
  context: InputContext,
): InputReview {
  const evaluation = evaluationOf(target, context);
  const draft = new Draft(target, input, context, evaluation);
  const { resource, fields, shown } = draft;
  const identity = nameDraft(target, input, draft, context.current);
  const validated = normalizeAndValidate(target, resource, draft, evaluation);

  const violations = [
    ...missingContextErrors(target, context),
    ...identity.violations,
    ...draft.violations,
  ];
  const add = (more: Violation[]) =>
    violations.push(...withoutRepeats(more, violations));
  add(validated.violations);
  add(storageViolations(shown, resource));
  add(identity.childNameErrors);
  const isInvalid = violations.some(isError);
  const refusals = withoutRepeats(identity.refusals, violations);
  const isRefused = refusals.some(({ key }) => !isInvalid || key === 'name');
  if (isRefused) violations.unshift(...refusals);
  else violations.push(...refusals);

  const made = violations.some(isError)
    ? undefined
    : childrenOf(target, validated.scope, fields);
  violations.push(...(made?.violations ?? []));
  const groups = fields.flatMap(it =>
    it.group && !lacksGroup(it, resource) ? it.group : [],
  );
  const verdict = violations.some(isError) ? 'invalid' : 'accepted';
  return {
    outcome: isRefused ? 'refused' : verdict,
    resource,
    name: identity.name,
    namespace: identity.namespace,
    hidden: fields.filter(it => !shown.includes(it)).map(({ key }) => key),
    groups: [...new Set(groups)],
    violations,
    children: made?.children ?? [],
  };
}
