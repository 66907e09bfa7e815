/**
 * A value of a filter, and how many rows it would give beside the other filters.
 *
 * @public
 */
export interface Facet<T extends string = string> {
  value: T;
  count: number;
}
