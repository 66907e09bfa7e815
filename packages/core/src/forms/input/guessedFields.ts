import { valueAt, type Fields } from '../../kubernetes';
import { pathsOf } from '../katalog/definition';
import type { Target } from '../Target';
import { booleanOf, numberOf } from '../values';

const mayNotBeText = (text: string) =>
  (numberOf(text) ?? booleanOf(text)) !== undefined || /^[[{](?!\{)/.test(text);

/**
 * The keys of the fields whose new text only the CRD can tell from a number, a
 * boolean or JSON. `current` is the resource before an edit.
 */
export function guessedFields(
  { definition }: Target,
  resource: Fields,
  current?: Fields,
): string[] {
  const isGuess = (path: string[]) => {
    const value = valueAt(resource, ...path);
    return (
      typeof value === 'string' &&
      value !== valueAt(current, ...path) &&
      mayNotBeText(value)
    );
  };
  return definition.fields
    .filter(it => it.bucket === 'fields' && it.type !== 'string')
    .filter(it => pathsOf(it).some(isGuess))
    .map(({ key }) => key);
}
