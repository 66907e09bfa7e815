import { SearchField } from '@backstage/ui';
import { useEffect, useRef, useState } from 'react';
import type { Setter } from './useUrlFilter';

const TYPING_MS = 250;
const MAX_SEARCH_LENGTH = 200;

/** Reports what was typed once the typing pauses. */
export function SearchFilter(props: {
  /** What is searched: "Name or namespace". */
  subject: string;
  value: string | undefined;
  onChange: Setter<string>;
}) {
  const { subject, value = '' } = props;
  // A ref, so that a render does not restart the timer.
  const onChange = useRef(props.onChange);
  onChange.current = props.onChange;
  const [typed, setTyped] = useState(value);
  // The URL can also change from outside, such as with the Back button.
  useEffect(() => {
    setTyped(text => (text.trim() === value ? text : value));
  }, [value]);
  useEffect(() => {
    const search = typed.trim();
    if (search === value) return undefined;
    const commit = () => onChange.current(search, { replace: true });
    const timer = setTimeout(commit, TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, value]);
  return (
    <SearchField
      aria-label={`Search by ${subject.toLocaleLowerCase('en-US')}`}
      placeholder={subject}
      size="small"
      maxLength={MAX_SEARCH_LENGTH}
      style={{ flex: '1 1 14rem' }}
      value={typed}
      onChange={setTyped}
    />
  );
}
