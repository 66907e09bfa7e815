import { SearchField, Select } from '@backstage/ui';
import type { ResourceRow } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { reads } from '../../api/reads';
import { LiveContent } from '../../live/LiveContent';
import { useLiveData } from '../../live/useLiveData';
import { Note } from '../../shared/Note';
import { MarkedLine } from '../../shared/StatusLabel';
import styles from '../Operators.module.css';
import { SchemaTree } from './SchemaTree';

/** A CRD's schema, of the cluster and version that the reader chooses. */
export function Schema(props: { entityRef: string; row: ResourceRow }) {
  const { entityRef, row } = props;
  const [choice, choose] = useState<{ cluster?: string; version?: string }>({});
  const [search, setSearch] = useState('');
  const live = useLiveData(reads.schema(entityRef, row.name, choice));
  const words = search.trim();
  const schema = live.loaded?.data;
  const cluster = choice.cluster ?? schema?.cluster;
  const version = choice.version ?? schema?.version;
  const shown = schema?.versions.find(it => it.name === version);
  const versions =
    schema?.versions.map(it => it.name) ?? (version ? [version] : []);
  return (
    <section className={styles.stack} aria-label={`Schema of ${row.kind}`}>
      <h3 className={styles.heading}>Schema</h3>
      <div className={styles.line}>
        <SearchField
          aria-label="Search the schema"
          placeholder="Field or description"
          size="small"
          style={{ flex: '1 1 10rem' }}
          value={search}
          onChange={setSearch}
        />
        <Choice
          label="Cluster"
          names={row.clusters.map(it => it.cluster)}
          value={cluster}
          onChange={name => choose({ cluster: name })}
        />
        <Choice
          label="Version"
          names={versions}
          value={version}
          onChange={name => choose({ cluster, version: name })}
        />
      </div>
      <LiveContent live={live} subject="schema">
        {({ description, fields, truncated }) => (
          <>
            {shown?.deprecated && (
              <MarkedLine tone="warning" label="Deprecated">
                {shown.deprecationWarning}
              </MarkedLine>
            )}
            {shown?.served === false && (
              <MarkedLine tone="neutral" label="Not served" />
            )}
            {description && <div>{description}</div>}
            <SchemaTree key={words} fields={fields} search={words} />
            {truncated && (
              <Note>
                The schema is large, so its deepest fields are left out.
              </Note>
            )}
          </>
        )}
      </LiveContent>
    </section>
  );
}

function Choice(props: {
  label: string;
  names: string[];
  value: string | undefined;
  onChange(name: string): void;
}) {
  return (
    <Select
      aria-label={props.label}
      placeholder={props.label}
      size="small"
      style={{ flex: '0 1 9rem' }}
      options={props.names.map(id => ({ id, label: id }))}
      value={props.value ?? null}
      onChange={key => props.onChange(String(key))}
    />
  );
}
