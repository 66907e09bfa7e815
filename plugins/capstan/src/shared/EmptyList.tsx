import { RiFilterLine, RiInboxLine, RiQuestionLine } from '@remixicon/react';
import { SmallButton } from './controls';
import { Placeholder } from './Placeholder';

/** Says why a filtered list is empty: unreadable clusters, the filters, or no items at all. */
export function EmptyList(props: {
  /** In the singular: "workload". */
  subject: string;
  isIncomplete: boolean;
  /** Absent when no filter is set. */
  onClear: (() => void) | undefined;
  /** The text for a complete, unfiltered list. */
  title: string;
  children?: string;
}) {
  const clear = props.onClear && (
    <SmallButton onPress={props.onClear}>Clear the filters</SmallButton>
  );
  if (props.isIncomplete) {
    const title = 'Nothing was found, but some data could not be read';
    return (
      <Placeholder icon={RiQuestionLine} title={title} action={clear}>
        The Clusters page says what Capstan can read.
      </Placeholder>
    );
  }
  if (clear) {
    const title = `No ${props.subject} matches these filters`;
    return <Placeholder icon={RiFilterLine} title={title} action={clear} />;
  }
  return (
    <Placeholder icon={RiInboxLine} title={props.title}>
      {props.children}
    </Placeholder>
  );
}
