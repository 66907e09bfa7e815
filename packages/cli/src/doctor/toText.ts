import { writeManifests } from '@capstan-gitops/core/manifests';
import { printable } from '../terminal';
import type { Diagnosis, Verdict } from './diagnose';
import { rulesOf } from './remedy';

const LABELS: Record<Verdict['state'], string> = {
  ok: 'ok',
  missing: 'MISSING',
  'not-granted': 'not granted (opt-in)',
  'not-used': 'not used where namespaces are limited',
};

function lacks({ state, missing }: Verdict): string[] {
  if (state !== 'missing') return [];
  const byScope = Map.groupBy(missing, it => it.namespace);
  return [...byScope].flatMap(([namespace, rights]) =>
    rulesOf(rights).map(({ apiGroups: [group], resources, verbs }) => {
      const scope = namespace ? ` in ${namespace}` : '';
      return `      cannot ${verbs.join(', ')}: ${resources.join(', ')} (${group || 'core'})${scope}`;
    }),
  );
}

function findingsOf({ context, error, user, features, warnings }: Diagnosis) {
  if (error) return [`Context ${context} could not be checked`, `  ${error}`];
  const width = Math.max(...features.map(({ name }) => name.length));
  return [
    `Context ${context}, as ${user ?? 'a user whom the cluster does not name'}`,
    ...features.flatMap(verdict => [
      `  ${verdict.name.padEnd(width)}  ${LABELS[verdict.state]}`,
      ...lacks(verdict),
    ]),
    ...warnings.map(warning => `  Warning: ${warning}`),
  ];
}

// Splits at every character that ends a YAML comment, so that a server's message cannot escape it.
const asComment = (text: string) =>
  printable(text)
    .split(/[\n\u2028\u2029]/)
    .map(line => `# ${line}\n`)
    .join('');

/** The findings as YAML comments, each cluster's followed by the roles that it lacks. */
export function toText(diagnoses: Diagnosis[]): string {
  return diagnoses
    .map(
      diagnosis =>
        asComment(findingsOf(diagnosis).join('\n')) +
        writeManifests(diagnosis.remedy),
    )
    .join('\n');
}
