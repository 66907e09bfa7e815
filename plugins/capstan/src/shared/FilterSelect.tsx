import { Select } from '@backstage/ui';
import type { Facet } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { formatNumber, plural } from './words';

/** No option has this id, since a filter is read without outer spaces. */
const ALL = ' all';

interface FilterProps<T> {
  /** In the singular and lower case: "cluster". */
  name: string;
  value: T | undefined;
  onChange(value: T | undefined): void;
}

interface FacetProps<T extends string> extends FilterProps<T> {
  /** Absent while a page loads. */
  facets: Facet<T>[] | undefined;
  nameOf?(value: T): string | undefined;
}

/** A `FilterSelect` of the values that the backend counted. They stay while the next page loads. */
export function FacetSelect<T extends string>(props: FacetProps<T>) {
  const [known, setKnown] = useState(props.facets);
  if (props.facets && props.facets !== known) setKnown(props.facets);
  const options = (known ?? []).map(({ value, count }) => ({
    id: value,
    label: `${props.nameOf?.(value) ?? value} (${formatNumber(count)})`,
  }));
  return <FilterSelect {...props} options={options} />;
}

/** Chooses one value to filter by, or none. */
export function FilterSelect<T extends string>(
  props: FilterProps<T> & { options: { id: T; label: string }[] },
) {
  const { name, options, value, onChange } = props;
  // A link may name a value that is gone; the filter must still show it.
  const isGone = value && !options.some(({ id }) => id === value);
  const all = isGone ? [...options, { id: value, label: value }] : options;
  return (
    <Select
      aria-label={`Filter by ${name}`}
      size="small"
      style={{ flex: '1 1 10.5rem', maxWidth: '14rem' }}
      options={[{ id: ALL, label: `All ${plural(name)}` }, ...all]}
      value={value ?? ALL}
      onChange={key => onChange(all.find(({ id }) => id === key)?.id)}
    />
  );
}
