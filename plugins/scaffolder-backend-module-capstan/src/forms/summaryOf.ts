import type { ApplyAccepted } from '@capstan-gitops/backstage-plugin-capstan-common';

/** The task's page reads Markdown, and a message may quote what anyone entered. */
const asText = (text: string) =>
  text.replace(/\s+/g, ' ').replace(/[!-/:-@[-`{-~]/g, '\\$&');

/** Gives the delivery problems and warnings as Markdown, or an empty string. */
export function caveatsOf({ stoppages = [], warnings = [] }: ApplyAccepted) {
  const section = (heading: string, lines: string[]) =>
    lines.length > 0
      ? [heading, lines.map(it => `- ${asText(it)}`).join('\n')]
      : [];
  return [
    ...section(
      '**Delivery has stopped.** It may not reach the cluster until this is put right:',
      stoppages.map(({ file, key, message }) =>
        [file, key, message].filter(Boolean).join(': '),
      ),
    ),
    ...section('Warnings:', warnings),
  ].join('\n\n');
}

/** What became of a submission, in a sentence. */
export function summaryOf(result: ApplyAccepted): string {
  const { kind, name, path, commit, pullRequestUrl } = result;
  let outcome = 'was applied to the cluster';
  if (commit) outcome = `was committed to \`${path}\` in ${commit.slice(0, 7)}`;
  if (pullRequestUrl) outcome = 'awaits review';
  if (result.changed === false) outcome = 'was like this already';
  if (result.dryRun) outcome = 'is valid. Nothing was written';
  return `${kind} \`${name}\` ${outcome}.`;
}
