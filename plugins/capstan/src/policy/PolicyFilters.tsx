import { Button } from '@backstage/ui';
import type { PolicyFacets } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiCloseLine } from '@remixicon/react';
import { FacetSelect } from '../shared/FilterSelect';
import { SearchFilter } from '../shared/SearchFilter';
import styles from './Policy.module.css';
import type { FilterState } from './usePolicyFilter';
import { RESULTS, SEVERITIES } from './words';

/** These come from links and rankings, and have no list to choose from. */
const LINKED = ['cluster', 'policy', 'owner'] as const;

export function PolicyFilters(props: {
  state: FilterState;
  /** Absent while a page loads. */
  facets: PolicyFacets | undefined;
}) {
  const { filter, change } = props.state;
  const { facets } = props;
  return (
    <div role="search" className={styles.filters}>
      <SearchFilter
        subject="Policy, message or object"
        value={filter.search ?? ''}
        onChange={change}
      />
      <FacetSelect
        subject="result"
        facets={facets?.results}
        nameOf={it => RESULTS[it]?.label}
        value={filter.result}
        onChange={result => change({ result })}
      />
      <FacetSelect
        subject="severity"
        facets={facets?.severities}
        nameOf={it => SEVERITIES[it]}
        value={filter.severity}
        onChange={severity => change({ severity })}
      />
      <FacetSelect
        subject="environment"
        facets={facets?.environments}
        value={filter.environment}
        onChange={environment => change({ environment })}
      />
      <FacetSelect
        subject="engine"
        facets={facets?.engines}
        value={filter.engine}
        onChange={engine => change({ engine })}
      />
      <FacetSelect
        subject="category"
        facets={facets?.categories}
        value={filter.category}
        onChange={category => change({ category })}
      />
      {LINKED.filter(key => filter[key]).map(key => (
        <Button
          key={key}
          variant="secondary"
          size="small"
          iconEnd={<RiCloseLine />}
          aria-label={`Stop filtering by ${key} ${filter[key]}`}
          onPress={() => change({ [key]: undefined })}
        >
          {`${key}: ${filter[key]}`}
        </Button>
      ))}
    </div>
  );
}
