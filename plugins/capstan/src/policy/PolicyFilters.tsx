import { Button } from '@backstage/ui';
import {
  POLICY_RESULTS,
  POLICY_SEVERITIES,
  type PolicyFacets,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiCloseLine } from '@remixicon/react';
import { useState } from 'react';
import { FilterSelect, optionsOf } from '../shared/FilterSelect';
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
  const [known, setKnown] = useState(props.facets);
  if (props.facets && props.facets !== known) setKnown(props.facets);
  return (
    <div role="search" className={styles.filters}>
      <SearchFilter
        subject="Policy, message or object"
        value={filter.search ?? ''}
        onChange={change}
      />
      <FilterSelect
        subject="result"
        options={optionsOf(known?.results, it => RESULTS[it]?.label ?? it)}
        value={filter.result}
        onChange={id =>
          change({ result: POLICY_RESULTS.find(it => it === id) })
        }
      />
      <FilterSelect
        subject="severity"
        options={optionsOf(known?.severities, it => SEVERITIES[it] ?? it)}
        value={filter.severity}
        onChange={id =>
          change({ severity: POLICY_SEVERITIES.find(it => it === id) })
        }
      />
      <FilterSelect
        subject="environment"
        options={optionsOf(known?.environments)}
        value={filter.environment}
        onChange={environment => change({ environment })}
      />
      <FilterSelect
        subject="engine"
        options={optionsOf(known?.engines)}
        value={filter.engine}
        onChange={engine => change({ engine })}
      />
      <FilterSelect
        subject="category"
        options={optionsOf(known?.categories)}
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
