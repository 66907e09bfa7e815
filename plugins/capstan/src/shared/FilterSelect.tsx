import { Select } from '@backstage/ui';
import type { Facet } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';

/** No option has this id, since a filter is read without outer spaces. */
const ALL = ' all';

/** A `FilterSelect` of the values that the backend counted. They stay while the next page loads. */
export function FacetSelect<T extends string>(props: {
  subject: string;
  /** Absent while a page loads. */
  facets: Facet<T>[] | undefined;
  nameOf?(value: T): string | undefined;
  value: T | undefined;
  onChange(value: T | undefined): void;
}) {
  const [known, setKnown] = useState(props.facets);
  if (props.facets && props.facets !== known) setKnown(props.facets);
  const options = (known ?? []).map(({ value, count }) => ({
    id: value,
    label: `${props.nameOf?.(value) ?? value} (${count.toLocaleString('en-US')})`,
  }));
  return <FilterSelect {...props} options={options} />;
}

/** Chooses one value to filter by, or none. */
export function FilterSelect<T extends string>(props: {
  /** In the singular and lower case: "cluster". */
  subject: string;
  options: { id: T; label: string }[];
  value: T | undefined;
  onChange(value: T | undefined): void;
}) {
  const { subject, options, value, onChange } = props;
  // A link may name a value that is gone; the filter must still show it.
  const isGone = value && !options.some(({ id }) => id === value);
  const all = isGone ? [...options, { id: value, label: value }] : options;
  return (
    <Select
      aria-label={`Filter by ${subject}`}
      size="small"
      style={{ flex: '1 1 10.5rem', maxWidth: '14rem' }}
      options={[
        { id: ALL, label: `All ${subject.replace(/y$/, 'ie')}s` },
        ...all,
      ]}
      value={value ?? ALL}
      onChange={key => onChange(all.find(({ id }) => id === key)?.id)}
    />
  );
}
