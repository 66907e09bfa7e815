import type {
  DependencyRow,
  MicroFrontendRow,
  Staleness,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Callout } from '../shared/Callout';
import { Code } from '../shared/Code';
import { CatalogLink } from '../shared/entities';
import { Note } from '../shared/Note';
import { Mark } from '../shared/StatusLabel';
import { isFaulty, LoadingFault, LoadingMark } from './Loading';
import styles from './Microfrontends.module.css';
import { Address, Facts } from './parts';
import { Conditions, RegistrationFrame, StatusProblems } from './Registration';
import { WebComponents } from './WebComponents';

const DEPENDENCY_LABELS: Record<DependencyRow['state'], string> = {
  resolved: 'Resolved',
  missing: 'Missing',
  cyclic: 'Cyclic',
  rejected: 'Rejected',
  'other-class': 'In another class',
  unavailable: 'Not served',
};

export function MicroFrontend(
  row: MicroFrontendRow & { staleComponents?: Staleness },
) {
  const { frontendClass, dependencies, webComponents } = row;
  const url = row.resolvedServiceURL;
  const noComponents = row.staleComponents ? 'Not known' : 'None';
  return (
    <RegistrationFrame kind="MicroFrontend" row={row}>
      <Obstacle {...row} />
      <LoadingFault {...row} />
      <StatusProblems {...row} />
      <Facts
        facts={{
          Class: (
            <CatalogLink entityRef={frontendClass.entityRef}>
              {frontendClass.name}
            </CatalogLink>
          ),
          'Resolved URL': url ? <Address url={url} /> : 'None',
          Module: <Module {...row} />,
          'Depends on':
            dependencies.length > 0 ? <Dependencies {...row} /> : 'Nothing',
          'Web components':
            webComponents.length > 0 ? (
              <WebComponents rows={webComponents} />
            ) : (
              noComponents
            ),
        }}
      />
      <Conditions {...row} />
    </RegistrationFrame>
  );
}

function Module({ modulePath, proxy, loading, stale }: MicroFrontendRow) {
  return (
    <div className={styles.line}>
      <Code>{modulePath}</Code>
      <Note>{proxy ? 'through the proxy' : 'loaded directly'}</Note>
      {!isFaulty(loading) && <LoadingMark loading={loading} stale={stale} />}
      {loading?.state === 'unchecked' && <Note>{loading.message}</Note>}
    </div>
  );
}

function Obstacle(row: MicroFrontendRow) {
  const { rejectionReason, obstacle } = row;
  // Do not repeat a reason that a disagreement or a fault already shows.
  const isNews = row.disagreements.length + row.faults.length === 0;
  const reason = rejectionReason ?? (isNews ? obstacle : undefined);
  if (!reason) return null;
  return (
    <Callout tone="danger">
      <b>{rejectionReason ? 'Rejected:' : 'Not served:'}</b> {reason}
    </Callout>
  );
}

function Dependencies({ dependencies, stale }: MicroFrontendRow) {
  return (
    <ul className={styles.plain} aria-label="Dependencies">
      {dependencies.map(({ name, state, message, entityRef, loading }, at) => (
        <li key={at} className={styles.line}>
          <CatalogLink entityRef={entityRef}>{name}</CatalogLink>
          <Mark
            tone={state === 'resolved' ? 'success' : 'danger'}
            label={DEPENDENCY_LABELS[state] ?? state}
            stale={stale}
          />
          {isFaulty(loading) && <LoadingMark loading={loading} stale={stale} />}
          {message && <Note>{message}</Note>}
        </li>
      ))}
    </ul>
  );
}
