import { Card } from '@backstage/ui';
import {
  EVIDENCE_LABELS,
  type ResourceRow,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiArrowRightSLine } from '@remixicon/react';
import { useState } from 'react';
import { CatalogLink } from '../../shared/entities';
import { Note } from '../../shared/Note';
import { Mark, MarkedLine, StaleMark } from '../../shared/StatusLabel';
import { count, listSome } from '../../shared/words';
import styles from '../Operators.module.css';
import { Instances } from './Instances';
import { Schema } from './Schema';

const COLUMNS = ['Kind', 'Group', 'Operator', 'Version', 'Scope'];

interface Subject {
  entityRef: string;
  clusters: string[];
}

export function CrdTable(props: Subject & { rows: ResourceRow[] }) {
  const { rows, ...subject } = props;
  return (
    <Card className={styles.card}>
      <table className={styles.table} aria-label="CRDs">
        <thead>
          <tr>
            {COLUMNS.map(name => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(row => (
            <CrdRow key={row.name} row={row} {...subject} />
          ))}
        </tbody>
      </table>
    </Card>
  );
}

function CrdRow({ row, entityRef, clusters }: Subject & { row: ResourceRow }) {
  const [isOpen, setOpen] = useState(false);
  const installedIn = row.clusters.map(it => it.cluster);
  const versions = new Set(row.clusters.map(it => it.version));
  const operators = new Map(
    row.clusters.map(it => [it.operator.id, it.operator]),
  );
  return (
    <>
      <tr>
        <th scope="row">
          <div className={styles.line}>
            <button
              type="button"
              className={styles.opener}
              aria-expanded={isOpen}
              onClick={() => setOpen(!isOpen)}
            >
              <RiArrowRightSLine size={16} aria-hidden />
              {row.kind}
            </button>
            {row.instances > 0 && (
              <Mark
                tone="info"
                label={`Uses ${count(row.instances, 'instance')}`}
              />
            )}
            {row.notReady.map(({ cluster, instances }) => (
              <Mark
                key={cluster}
                tone="danger"
                label={`${instances} not ready in ${cluster}`}
                stale={row.clusters.find(it => it.cluster === cluster)?.stale}
              />
            ))}
            {row.clusters.some(it => it.fault) && (
              <Mark tone="danger" label="Faulty" />
            )}
            <StaleMark stale={row.clusters.find(it => it.stale)?.stale} />
            {row.clusters.length < clusters.length && (
              <Note>in {listSome(installedIn, 2)}</Note>
            )}
          </div>
        </th>
        <td data-label="Group">{row.group}</td>
        <td data-label="Operator">
          {[...operators].map(([id, it]) => (
            <div key={id}>
              <CatalogLink entityRef={it.entityRef}>{it.title}</CatalogLink>
            </div>
          ))}
          {row.operatorDegradedIn.length > 0 && (
            <Mark
              tone="danger"
              label={`Degraded in ${listSome(row.operatorDegradedIn, 2)}`}
            />
          )}
        </td>
        <td data-label="Version">
          {versions.size > 1
            ? row.clusters.map(it => (
                <div key={it.cluster}>
                  {it.version} <Note>in {it.cluster}</Note>
                </div>
              ))
            : row.version}
        </td>
        <td data-label="Scope">{row.scope}</td>
      </tr>
      {isOpen && (
        <tr className={styles.opened}>
          <td colSpan={COLUMNS.length}>
            <div className={styles.details}>
              <div className={styles.stack}>
                <Instances entityRef={entityRef} row={row} />
                <Origin row={row} />
              </div>
              <Schema entityRef={entityRef} row={row} />
            </div>
          </td>
        </tr>
      )}
    </>
  );
}

function Origin({ row }: { row: ResourceRow }) {
  return (
    <>
      <h3 className={styles.heading}>API</h3>
      <div>
        <CatalogLink entityRef={row.entityRef}>{row.name}</CatalogLink>
      </div>
      <h3 className={styles.heading}>How its operator was identified</h3>
      <ul className={styles.list}>
        {row.clusters.map(({ cluster, evidence, fault }) => (
          <li key={cluster}>
            <div>
              <b>{cluster}</b>: {EVIDENCE_LABELS[evidence.type]}
            </div>
            <Note>{evidence.detail}</Note>
            {fault && (
              <MarkedLine tone="danger" label="Faulty">
                {fault}
              </MarkedLine>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}
