import {
  isFields,
  listAt,
  stringAt,
  stringMapAt,
  stringsAt,
  type StringMap,
} from './fields';

/** One clause of a label selector. */
export interface Requirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist';
  values: string[];
}

const MAX_SELECTOR_LENGTH = 4096;
const KEY = '([A-Za-z0-9][\\w./-]*)';
const EXISTENCE = new RegExp(`^(!?) ?${KEY}$`);
const EQUALITY = new RegExp(`^${KEY} ?(==|=|!=) ?([\\w.-]*)$`);
const MEMBERSHIP = new RegExp(`^${KEY} (in|notin) ?\\(([\\w., -]*)\\)$`, 'i');

function parseClause(clause: string): Requirement | undefined {
  const existence = EXISTENCE.exec(clause);
  if (existence) {
    const operator = existence[1] ? 'DoesNotExist' : 'Exists';
    return { key: existence[2], operator, values: [] };
  }
  const comparison = EQUALITY.exec(clause) ?? MEMBERSHIP.exec(clause);
  if (!comparison) return undefined;
  const [, key, operator, values] = comparison;
  return {
    key,
    operator: ['!=', 'notin'].includes(operator.toLowerCase()) ? 'NotIn' : 'In',
    values: values.split(',').map(value => value.trim()),
  };
}

/** Reads kubectl's selector syntax. Gives `undefined` for an invalid or empty one. */
export function parseSelector(text: string): Requirement[] | undefined {
  if (text.length > MAX_SELECTOR_LENGTH) return undefined;
  const clauses = text
    .replace(/\s+/g, ' ')
    .split(/,(?![^()]*\))/)
    .map(clause => parseClause(clause.trim()));
  return clauses.every(clause => clause !== undefined) ? clauses : undefined;
}

/** Reads a `LabelSelector` object. Gives `undefined` for an invalid or absent one. */
export function readSelector(raw: unknown): Requirement[] | undefined {
  if (!isFields(raw)) return undefined;
  const requirements = equalTo(stringMapAt(raw, 'matchLabels'));
  for (const expression of listAt(raw, 'matchExpressions')) {
    const key = stringAt(expression, 'key');
    const operator = (['In', 'NotIn', 'Exists', 'DoesNotExist'] as const).find(
      name => name === stringAt(expression, 'operator'),
    );
    if (!key || !operator) return undefined;
    const values = stringsAt(expression, 'values');
    requirements.push({ key, operator, values });
  }
  return requirements;
}

/** The selector that asks for each of the given labels. */
export function equalTo(labels: StringMap): Requirement[] {
  return Object.entries(labels).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
}

export function matchesSelector(
  selector: Requirement[],
  labels: StringMap,
): boolean {
  return selector.every(({ key, operator, values }) => {
    const present = Object.hasOwn(labels, key);
    if (operator === 'Exists') return present;
    if (operator === 'DoesNotExist') return !present;
    return (present && values.includes(labels[key])) === (operator === 'In');
  });
}
