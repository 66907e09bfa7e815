import type { PolicyFacets } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiCloseLine } from '@remixicon/react';
import { SmallButton } from '../shared/controls';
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
  const { filter, field, change } = props.state;
  const { facets } = props;
  return (
    <div role="search" className={styles.filters}>
      <SearchFilter {...field('search')} subject="Policy, message or object" />
      <FacetSelect
        {...field('result')}
        facets={facets?.results}
        nameOf={it => RESULTS[it]?.label}
      />
      <FacetSelect
        {...field('severity')}
        facets={facets?.severities}
        nameOf={it => SEVERITIES[it]}
      />
      <FacetSelect {...field('environment')} facets={facets?.environments} />
      <FacetSelect {...field('engine')} facets={facets?.engines} />
      <FacetSelect {...field('category')} facets={facets?.categories} />
      {LINKED.filter(key => filter[key]).map(key => (
        <SmallButton
          key={key}
          iconEnd={<RiCloseLine />}
          aria-label={`Stop filtering by ${key} ${filter[key]}`}
          onPress={() => change({ [key]: undefined })}
        >
          {`${key}: ${filter[key]}`}
        </SmallButton>
      ))}
    </div>
  );
}
