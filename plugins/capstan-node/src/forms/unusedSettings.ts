import {
  describeForm,
  type KatalogProblem,
  type Target,
} from '@capstan-gitops/core/forms';
import type { FormsConfig } from '../config/forms';

/** Settings of the app-config that name nothing in the Katalogs, as far as they may concern one file. */
export function unusedSettings(
  settings: FormsConfig['targets'],
  targets: Target[],
  file: string,
): KatalogProblem[] {
  return settings.flatMap(({ target: name, ownerField }) => {
    const target = targets.find(it => it.name === name);
    if (!target) {
      const message = `capstan.forms.targets has settings for ${name}, but no Katalog has that target. A target that was renamed writes where capstan.forms.git says`;
      return { file, key: '', message };
    }
    const { fields } = describeForm(target);
    if (target.file !== file || !ownerField) return [];
    if (fields.some(it => it.key === ownerField)) return [];
    const message = `it has no field ${ownerField}, which the app-config names as its ownerField. The submitter's team owns what it makes`;
    return { file, key: `${target.key}.serve`, line: target.line, message };
  });
}
