import type { ReactElement } from 'react';
import { Fold } from './Fold';
import { count } from './words';

/** The first few reasons of an alert, with the rest folded away. */
export function Reasons(props: { lines: ReactElement[]; shown: number }) {
  const { lines, shown } = props;
  const rest = lines.slice(shown);
  return (
    <>
      {lines.slice(0, shown)}
      {rest.length > 0 && (
        <Fold summary={count(rest.length, 'more reason')}>{rest}</Fold>
      )}
    </>
  );
}
