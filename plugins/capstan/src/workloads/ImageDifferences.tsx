import { RiArrowLeftRightLine } from '@remixicon/react';
import { Fragment } from 'react';
import { Callout } from '../shared/Callout';
import { Code } from '../shared/Code';
import { listSome } from '../shared/words';
import type { EnvironmentGroup } from './groupByEnvironment';
import { imageDifferences } from './versions';

const VERSIONS_NAMED = 4;

export function ImageDifferences({ groups }: { groups: EnvironmentGroup[] }) {
  const differences = imageDifferences(groups);
  if (differences.length === 0) return null;
  return (
    <div role="note" aria-label="Images that differ">
      <Callout tone="neutral" icon={RiArrowLeftRightLine}>
        {differences.map(({ name, environments }) => (
          <div key={name}>
            The image <b>{name}</b> differs:{' '}
            {environments.map(({ environment, versions, others }, index) => (
              <Fragment key={environment ?? ''}>
                {index > 0 && ' · '}
                {versions.length > 0 && (
                  <Code>{listSome(versions, VERSIONS_NAMED)}</Code>
                )}
                {others.length > 0 && ` (${listSome(others, VERSIONS_NAMED)})`}{' '}
                {environment ? `in ${environment}` : 'elsewhere'}
              </Fragment>
            ))}
          </div>
        ))}
      </Callout>
    </div>
  );
}
