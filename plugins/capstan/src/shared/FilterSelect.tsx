import { Select } from '@backstage/ui';
import type { Facet } from '@capstan-gitops/backstage-plugin-capstan-common';

/** No option has this id, since a filter is read without outer spaces. */
const ALL = ' all';

export function optionsOf<T extends string>(
  facets: Facet<T>[] = [],
  nameOf: (value: T) => string = String,
) {
  return facets.map(({ value, count }) => ({
    id: value,
    label: `${nameOf(value)} (${count.toLocaleString('en-US')})`,
  }));
}

/** Chooses one value to filter by, or none. */
export function FilterSelect(props: {
  /** In the singular and lower case: "cluster". */
  subject: string;
  options: { id: string; label: string }[];
  value: string | undefined;
  onChange(value: string | undefined): void;
}) {
  const { subject, options, value, onChange } = props;
  // A link may name a value that is gone; the filter must still show it.
  const isGone = value && !options.some(({ id }) => id === value);
  return (
    <Select
      aria-label={`Filter by ${subject}`}
      size="small"
      style={{ flex: '1 1 10.5rem', maxWidth: '14rem' }}
      options={[
        { id: ALL, label: `All ${subject.replace(/y$/, 'ie')}s` },
        ...options,
        ...(isGone ? [{ id: value, label: value }] : []),
      ]}
      value={value ?? ALL}
      onChange={key =>
        onChange(typeof key === 'string' && key !== ALL ? key : undefined)
      }
    />
  );
}
