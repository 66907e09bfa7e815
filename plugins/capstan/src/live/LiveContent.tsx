import { Alert, Button, Flex } from '@backstage/ui';
import {
  RiDeleteBinLine,
  RiErrorWarningLine,
  RiLockLine,
} from '@remixicon/react';
import type { ReactNode } from 'react';
import { Loading, Placeholder } from '../shared/Placeholder';
import { Moment } from '../shared/Time';
import { SwitchedOff } from './SwitchedOff';
import type { LiveData } from './useLiveData';

interface LiveContentProps<T> {
  live: LiveData<T>;
  /** What is loaded, in lower case: "deployments". */
  subject: string;
  children(data: T): ReactNode;
}

/** Shows live data, or that it is loading, switched off, gone, refused, failed or out of date. */
export function LiveContent<T>(props: LiveContentProps<T>) {
  const { loaded, failure, refresh } = props.live;
  const retry = (
    <Button variant="secondary" size="small" onPress={refresh}>
      Try again
    </Button>
  );

  if (loaded) {
    return (
      <Flex direction="column" gap="3">
        {failure && (
          <Alert
            role="status"
            status="warning"
            icon
            title={
              <>
                Could not refresh the {props.subject}. Stale since{' '}
                <Moment time={loaded.at} />
              </>
            }
            description={failure.reason}
            customActions={retry}
          />
        )}
        {props.children(loaded.data)}
      </Flex>
    );
  }
  if (!failure) return <Loading subject={props.subject} />;
  if (failure.switchedOff) return <SwitchedOff live={props.live} />;
  if (failure.gone) {
    return (
      <Placeholder icon={RiDeleteBinLine} title="This component is gone">
        It is no longer in the catalog. If it comes back, it shows here again.
      </Placeholder>
    );
  }
  if (failure.forbidden) {
    return (
      <Placeholder
        icon={RiLockLine}
        title={`You do not have permission to see the ${props.subject}`}
      >
        {failure.reason}
      </Placeholder>
    );
  }
  return (
    <Placeholder
      failed
      icon={RiErrorWarningLine}
      title={`Could not load the ${props.subject}`}
      action={retry}
    >
      {failure.reason}
    </Placeholder>
  );
}
