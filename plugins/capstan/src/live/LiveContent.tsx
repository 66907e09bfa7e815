import { Flex } from '@backstage/ui';
import {
  RiDeleteBinLine,
  RiErrorWarningLine,
  RiLockLine,
  RiToggleLine,
} from '@remixicon/react';
import type { ReactNode } from 'react';
import { Notice, SmallButton } from '../shared/controls';
import { Loading, Placeholder } from '../shared/Placeholder';
import { Moment } from '../shared/Time';
import type { LiveSnapshot } from './LiveQuery';
import type { LiveData } from './useLiveData';

export interface LiveContentProps<T> {
  live: LiveData<T>;
  /** What is loaded, in lower case: "deployments". */
  subject: string;
  children(data: T): ReactNode;
}

/** Shows live data, or that it is loading, switched off, gone, refused, failed or out of date. */
export function LiveContent<T>(props: LiveContentProps<T>) {
  const { loaded, failure, refresh } = props.live;
  const retry = <SmallButton onPress={refresh}>Try again</SmallButton>;

  if (loaded) {
    return (
      <Flex direction="column" gap="3">
        {failure && (
          <Notice
            status="warning"
            title={
              <>
                Could not refresh the {props.subject}. Stale since{' '}
                <Moment time={loaded.at} />
              </>
            }
            customActions={retry}
          >
            {failure.reason}
          </Notice>
        )}
        {props.children(loaded.data)}
      </Flex>
    );
  }
  if (!failure) return <Loading subject={props.subject} />;
  if (failure.switchedOff) return <SwitchedOff live={props.live} />;
  if (failure.gone) {
    return (
      <Placeholder icon={RiDeleteBinLine} title="This entity is gone">
        It is no longer in the catalog. This page updates if it comes back.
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

/** Replaces a whole view when its feature is switched off in the backend. */
export function SwitchedOff({ live }: { live: LiveSnapshot<unknown> }) {
  return (
    <Placeholder icon={RiToggleLine} title="This feature is switched off">
      {live.failure?.reason} Your platform team sets that in the app-config.
    </Placeholder>
  );
}
