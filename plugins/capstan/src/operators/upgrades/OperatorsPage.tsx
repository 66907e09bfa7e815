import { Button, Container, Flex } from '@backstage/ui';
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
import { LiveContent } from '../../live/LiveContent';
import { LiveIndicator } from '../../live/LiveIndicator';
import { useLiveData } from '../../live/useLiveData';
import { ErrorsAlert } from '../../shared/ErrorsAlert';
import { Pager } from '../../shared/Pager';
import { Placeholder } from '../../shared/Placeholder';
import { SearchFilter } from '../../shared/SearchFilter';
import { Section } from '../../shared/Section';
import { useParameters } from '../../shared/useParameters';
import { count } from '../../shared/words';
import { SourceAlerts } from '../../sources/SourceAlerts';
import { GapAlerts } from '../GapAlerts';
import { OperatorView } from '../operator/OperatorView';
import styles from '../Operators.module.css';
import { matcher } from '../search';
import { UpgradePanel } from './UpgradePanel';

const PAGE_SIZE = 20;

export function OperatorsPage() {
  const { get, change } = useParameters();
  const id = get('operator');
  return (
    <Container>
      {id ? (
        <Flex direction="column" gap="3">
          <div>
            <Button
              variant="secondary"
              size="small"
              iconStart={<RiArrowLeftLine />}
              onPress={() => change({ operator: undefined })}
            >
              All operators
            </Button>
          </div>
          <OperatorView id={id} />
        </Flex>
      ) : (
        <Upgrades />
      )}
    </Container>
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
    <Section
      title="Upgrades"
      summary={
        items.length > 0 ? summary.filter(Boolean).join(', ') : undefined
      }
      aside={<LiveIndicator live={live} />}
    >
      <LiveContent live={live} subject="operators">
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
      </LiveContent>
    </Section>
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
      No cluster has a CRD or an OLM package.
    </Placeholder>
  );
}

function Operators({ items, clusters, sources, gaps }: UpgradesResponse) {
  const { get, page, change } = useParameters();
  const search = get('search') ?? '';
  const matches = matcher(search);
  const found = items.filter(it =>
    matches(
      it.title,
      it.id,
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
          value={search}
          onChange={change}
        />
      </div>
      {found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(operator => (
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
      <Pager
        page={page}
        pageSize={PAGE_SIZE}
        total={found.length}
        onChange={(to, options) => change({ page: to }, options)}
      />
    </>
  );
}
