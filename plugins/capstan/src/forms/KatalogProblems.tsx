import type { KatalogProblem } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Code } from '../shared/Code';
import { Reasons } from '../shared/Reasons';

/** What is wrong in a Katalog, each with its file and key. */
export function KatalogProblems({ problems }: { problems: KatalogProblem[] }) {
  const lines = problems.map(({ file, line, key, message }, at) => (
    <div key={at} style={{ overflowWrap: 'anywhere' }}>
      {line ? `${file}:${line}` : file}: {key && <Code>{key}</Code>} {message}
    </div>
  ));
  return <Reasons lines={lines} shown={3} />;
}
