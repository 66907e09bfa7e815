import { Alert } from '@backstage/ui';
import type { KatalogProblem } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ReactNode } from 'react';
import { Code } from '../shared/Code';
import { Reasons } from '../shared/Reasons';

/** An alert that lists a Katalog's problems, if it has any, each with its file and key. */
export function KatalogProblems(props: {
  status: 'warning' | 'danger';
  title: string;
  problems: KatalogProblem[];
  /** Goes above the list. */
  children?: ReactNode;
}) {
  const { status, title, problems, children } = props;
  if (problems.length === 0) return null;
  const lines = problems.map(({ file, line, key, message }, at) => (
    <div key={at} style={{ overflowWrap: 'anywhere' }}>
      {line ? `${file}:${line}` : file}: {key && <Code>{key}</Code>} {message}
    </div>
  ));
  const description = (
    <>
      {children}
      <Reasons lines={lines} shown={3} />
    </>
  );
  return <Alert role="status" icon {...{ status, title, description }} />;
}
