import {
  identityOf,
  messageOf,
  valueAt,
  withoutUndefined,
  type Fields,
} from '../../kubernetes';
import type { FormInput, Violation } from '../model';
import { IDENTITY_RULES, type NameRule } from '../names';
import type { Target } from '../Target';
import { quoted, setAt, textOf } from '../values';
import { coerce } from './coerce';
import type { Draft } from './Draft';
import { nameRuleOf } from './nameRule';

type Part = keyof typeof IDENTITY_RULES;

function resolve(part: Part, rule: NameRule, source: string, draft: Draft) {
  try {
    return check(part, rule, draft.scope.render(source, 'error'));
  } catch (error) {
    return { fault: `${part} could not be worked out: ${messageOf(error)}` };
  }
}

/** Gives the text if Kubernetes accepts it, and a message with the whole rule if it breaks the rule. */
function check(
  part: Part,
  rule: NameRule,
  text: string,
): { text?: string; fault?: string } {
  if (rule.test(text)) return { text };
  return {
    text: IDENTITY_RULES[part].test(text) ? text : undefined,
    fault: `${part} ${quoted(text)} is not valid: it must be ${rule.expected}`,
  };
}

/** Works out the name and the namespace, and puts them in the draft. */
export function nameDraft(
  target: Target,
  input: FormInput,
  draft: Draft,
  current: Fields | undefined,
) {
  const { definition, namespaced } = target;
  const identity = { name: '', namespace: '' };
  // No name was given, or an edit would have changed the name.
  const violations: Violation[] = [];
  // A part is not valid, or its template fails.
  const refusals: Violation[] = [];
  // The name is valid for the resource, but not for its children.
  const childNameErrors: Violation[] = [];
  const parts: Part[] = namespaced ? ['name', 'namespace'] : ['name'];
  for (const part of parts) {
    const rule = part === 'name' ? nameRuleOf(target) : IDENTITY_RULES[part];
    const source = definition.entry.serve?.[part];
    const key = source ? draft.scope.keyReadBy(source) : part;
    const violation = (message: string): Violation =>
      withoutUndefined({
        field: `metadata.${part}`,
        message,
        severity: 'error',
        key,
      });
    const given = coerce(
      valueAt(draft.values, part) ?? valueAt(input, part),
      'string',
    );
    const { text, fault } = source
      ? resolve(part, rule, source, draft)
      : check(part, rule, textOf(given.value));

    if (current) {
      identity[part] = identityOf(current)[part];
      const message = `The ${part} stays ${identity[part]}: an edit cannot change it to ${text}`;
      if (text && identity[part] && text !== identity[part])
        violations.push({ ...violation(message), severity: 'warning' });
    } else if (text) {
      identity[part] = text;
      setAt(draft.resource, ['metadata', part], text);
      if (fault) childNameErrors.push(violation(fault));
    } else if (!source && given.value === undefined && !given.fault) {
      violations.push(violation(`${part} is required`));
    } else {
      const message = !source && given.fault ? `${part} ${given.fault}` : fault;
      refusals.push(violation(message ?? ''));
    }
  }
  if (!current) {
    const { resource } = draft;
    const { name, namespace, labels, annotations } = Object(resource.metadata);
    const metadata = { name, namespace, labels, annotations };
    resource.metadata = withoutUndefined(metadata);
  }
  return { ...identity, violations, refusals, childNameErrors };
}
