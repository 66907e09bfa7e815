import { Switch } from '@backstage/ui';
import type { EnvironmentsResponse } from '@capstan-gitops/backstage-plugin-capstan-common';
import { FacetSelect } from '../shared/FilterSelect';
import { SearchFilter } from '../shared/SearchFilter';
import type { ChangeFilter } from '../shared/useUrlFilter';
import { HEALTH_STATUS } from '../workloads/PlacementStatus';
import styles from './Environments.module.css';
import type { EnvironmentsFilter } from './filter';

interface FiltersProps {
  filter: EnvironmentsFilter;
  /** Absent while a page loads. */
  facets: EnvironmentsResponse['facets'] | undefined;
  onChange: ChangeFilter<EnvironmentsFilter>;
}

export function Filters({ filter, facets, onChange }: FiltersProps) {
  return (
    <div role="search" className={styles.filters}>
      <SearchFilter
        subject="Name or namespace"
        value={filter.search ?? ''}
        onChange={onChange}
      />
      <FacetSelect
        subject="environment"
        facets={facets?.environments}
        value={filter.environment}
        onChange={environment => onChange({ environment })}
      />
      <FacetSelect
        subject="cluster"
        facets={facets?.clusters}
        value={filter.cluster}
        onChange={cluster => onChange({ cluster })}
      />
      <FacetSelect
        subject="phase"
        facets={facets?.phases}
        nameOf={it => HEALTH_STATUS[it]?.label}
        value={filter.phase}
        onChange={phase => onChange({ phase })}
      />
      <Switch
        label="Only mine"
        isSelected={Boolean(filter.mine)}
        onChange={mine => onChange({ mine })}
      />
    </div>
  );
}
