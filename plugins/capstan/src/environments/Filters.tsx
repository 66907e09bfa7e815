import { Switch } from '@backstage/ui';
import type { EnvironmentsResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { FilterSelect, optionsOf } from '../shared/FilterSelect';
import { SearchFilter } from '../shared/SearchFilter';
import type { ChangeFilter } from '../shared/useUrlFilter';
import { HEALTH_STATUS } from '../workloads/PlacementStatus';
import styles from './Environments.module.css';
import { type EnvironmentsFilter, PHASES } from './filter';

interface FiltersProps {
  filter: EnvironmentsFilter;
  /** Absent while a page loads. */
  facets: EnvironmentsResponse['facets'] | undefined;
  onChange: ChangeFilter<EnvironmentsFilter>;
}

export function Filters({ filter, facets, onChange }: FiltersProps) {
  // The choices stay while the next page loads.
  const [known, setKnown] = useState(facets);
  if (facets && facets !== known) setKnown(facets);
  return (
    <div role="search" className={styles.filters}>
      <SearchFilter
        subject="Name or namespace"
        value={filter.search ?? ''}
        onChange={onChange}
      />
      <FilterSelect
        subject="environment"
        options={optionsOf(known?.environments)}
        value={filter.environment}
        onChange={environment => onChange({ environment })}
      />
      <FilterSelect
        subject="cluster"
        options={optionsOf(known?.clusters)}
        value={filter.cluster}
        onChange={cluster => onChange({ cluster })}
      />
      <FilterSelect
        subject="phase"
        options={optionsOf(known?.phases, it => HEALTH_STATUS[it]?.label ?? it)}
        value={filter.phase}
        onChange={id => onChange({ phase: PHASES.find(it => it === id) })}
      />
      <Switch
        label="Only mine"
        isSelected={Boolean(filter.mine)}
        onChange={mine => onChange({ mine })}
      />
    </div>
  );
}
