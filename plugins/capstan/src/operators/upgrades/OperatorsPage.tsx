import { Flex } from '@backstage/ui';
import {
  isCurrent,
  type UpgradesResponse,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiArrowLeftLine,
  RiPuzzleLine,
  RiQuestionLine,
  RiSearchLine,
} from '@remixicon/react';
import { reads } from '../../api/reads';
import { LiveSection } from '../../live/frames';
import { useLiveData } from '../../live/useLiveData';
import { SmallButton } from '../../shared/controls';
import { ErrorsAlert } from '../../shared/ErrorsAlert';
import { Pager } from '../../shared/Pager';
import { Placeholder } from '../../shared/Placeholder';
import { SearchFilter } from '../../shared/SearchFilter';
import type { UrlQuery } from '../../shared/urlFilter';
import { useUrlFilter } from '../../shared/useUrlFilter';
import { count } from '../../shared/words';
import { SourceAlerts } from '../../sources/SourceAlerts';
import { GapAlerts } from '../GapAlerts';
import { OperatorView } from '../operator/OperatorView';
import styles from '../Operators.module.css';
import { matcher } from '../words';
import { UpgradePanel } from './UpgradePanel';

const PAGE_SIZE = 20;

const readFilter = ({ text }: UrlQuery) => ({
  search: text('search'),
  operator: text('operator'),
});

export function OperatorsPage() {
  const { filter, change } = useUrlFilter(readFilter, PAGE_SIZE);
  if (!filter.operator) return <Upgrades />;
  return (
    <Flex direction="column" gap="3">
      <div>
        <SmallButton
          iconStart={<RiArrowLeftLine />}
          onPress={() => change({ operator: undefined })}
        >
          All operators
        </SmallButton>
      </div>
      <OperatorView id={filter.operator} />
    </Flex>
  );
}

function Upgrades() {
  const live = useLiveData(reads.upgrades());
  const items = live.loaded?.data.items ?? [];
  const concerned = items.filter(it => it.concerns.length > 0).length;
  const faulty = items.filter(it => it.concerns.some(({ isFault }) => isFault));
  const restricted = items.filter(it => it.restricted).length;
  const summary = [
    count(items.length, 'operator'),
    restricted < items.length && `${concerned} with concerns`,
    faulty.length > 0 && `${faulty.length} failing`,
    restricted > 0 && `${restricted} that you may not read`,
  ];
  return (
    <LiveSection
      title="Upgrades"
      summary={items.length > 0 && summary.filter(Boolean).join(', ')}
      live={live}
      subject="operators"
    >
      {data => (
        <>
          <ErrorsAlert
            title="Some operators may be missing"
            errors={data.errors}
          />
          <SourceAlerts sources={data.sources} />
          <GapAlerts gaps={data.gaps} />
          {data.items.length > 0 ? (
            <Operators {...data} />
          ) : (
            <NoOperators {...data} />
          )}
        </>
      )}
    </LiveSection>
  );
}

function NoOperators({ sources, errors, gaps }: UpgradesResponse) {
  if (
    !sources.every(isCurrent) ||
    errors.length > 0 ||
    gaps.some(gap => gap.topic === 'crds')
  )
    return (
      <Placeholder icon={RiQuestionLine} title="The operators are not known" />
    );
  return (
    <Placeholder icon={RiPuzzleLine} title="No operators">
      No cluster has a CRD or a package.
    </Placeholder>
  );
}

function Operators({ items, clusters, sources, gaps }: UpgradesResponse) {
  const { filter, range, paging, field, change } = useUrlFilter(
    readFilter,
    PAGE_SIZE,
  );
  const matches = matcher(filter.search ?? '');
  const found = items.filter(it =>
    matches(
      it.title,
      it.id,
      ...it.installs.map(({ label }) => label),
      ...it.teams,
      ...it.components.map(({ entityRef }) => entityRef),
    ),
  );
  const unread = new Set(
    [
      ...sources.filter(it => !isCurrent(it)),
      ...gaps.filter(it => it.topic === 'crds'),
    ].map(it => it.cluster),
  );
  return (
    <>
      <div className={styles.line}>
        <SearchFilter
          subject="Operator, component or team"
          {...field('search')}
        />
      </div>
      {found.slice(range.offset, range.offset + PAGE_SIZE).map(operator => (
        <UpgradePanel
          key={operator.id}
          operator={operator}
          clusters={clusters.map(it => it.name)}
          unread={unread}
          onOpen={() => change({ operator: operator.id })}
        />
      ))}
      {found.length === 0 && (
        <Placeholder
          icon={RiSearchLine}
          title="No operator matches the search"
        />
      )}
      <Pager {...paging} total={found.length} />
    </>
  );
}
