import type {
  DeliveryState,
  KatalogProblem,
  KatalogStatus,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { ReactNode } from 'react';
import { Code } from '../shared/Code';
import { Notice } from '../shared/controls';
import { ErrorsAlert } from '../shared/ErrorsAlert';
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
  return (
    <Notice status={status} title={title}>
      {children}
      <Reasons lines={lines} shown={3} />
    </Notice>
  );
}

/** A Katalog's errors that are not already shown as stopping delivery. */
export const otherErrors = (katalog: KatalogStatus) =>
  katalog.errors.filter(
    ({ key, message }) =>
      !katalog.stoppages?.some(it => it.key === key && it.message === message),
  );

/** Says why forms' commits are not being deployed, or why that could not be checked. */
export function DeliveryAlerts(
  props: Partial<DeliveryState> & { note?: string },
) {
  const { stoppages = [], unchecked = [], note } = props;
  return (
    <>
      <KatalogProblems
        status="danger"
        title="Delivery has stopped"
        problems={stoppages}
      >
        <div style={{ marginBottom: 'var(--bui-space-2)' }}>
          Until this is fixed, nothing that is deployed together with these
          files reaches the cluster. {note}
        </div>
      </KatalogProblems>
      <ErrorsAlert
        title="Could not tell whether delivery works"
        errors={unchecked}
      />
    </>
  );
}
