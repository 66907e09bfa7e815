import type {
  DeployedSource,
  TemplateVersion,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Fragment } from 'react';
import { ExternalLink } from '../shared/ExternalLink';
import { Note } from '../shared/Note';
import { joinFacts } from '../shared/words';
import styles from './Changes.module.css';

const SOURCE_TYPES: Partial<Record<DeployedSource['type'], string>> = {
  chart: 'chart',
  oci: 'OCI',
  bucket: 'bucket',
  artifact: 'artifact',
  hydrated: 'hydrated',
};

/** "github.com/shop/gitops · main · apps/cart". */
export function describeOrigin(source: DeployedSource) {
  const { repository, ref, path, type } = source;
  return joinFacts(repository, ref, path, SOURCE_TYPES[type]);
}

/** A deployed commit or version, linked where it can be. */
export function Commit({ source }: { source: DeployedSource }) {
  const { url, revision, shortRevision } = source;
  if (!revision) return <Note>Not synced yet</Note>;
  return (
    <ExternalLink
      href={url}
      title={joinFacts(revision, describeOrigin(source))}
    >
      <code className={styles.commit}>{shortRevision ?? revision}</code>
    </ExternalLink>
  );
}

/** What delivered a pod template: "commit a1b2c3d", or "chart 1.4.0 and commit a1b2c3d". */
export function Commits({ version }: { version: TemplateVersion }) {
  const { editedBy, unknown } = version;
  const sources = version.sources?.filter(it => it.revision) ?? [];
  if (sources.length === 0)
    return (
      <span title={unknown}>
        {editedBy ? `an edit by ${editedBy}` : 'commit not known'}
      </span>
    );
  return sources.map((source, index) => (
    <Fragment key={index}>
      {index > 0 && ' and '}
      {SOURCE_TYPES[source.type] ?? 'commit'} <Commit source={source} />
    </Fragment>
  ));
}
