import {
  RiCheckboxCircleLine,
  RiHistoryLine,
  RiLockLine,
  RiMoreLine,
  RiQuestionLine,
  RiSubtractLine,
} from '@remixicon/react';
import type { Status } from '../shared/StatusLabel';
import type { SourceStatus } from './outages';

const SOURCE_STATUS: Record<SourceStatus, Required<Status>> = {
  live: { tone: 'success', icon: RiCheckboxCircleLine, label: 'Live' },
  connecting: { tone: 'info', icon: RiMoreLine, label: 'Connecting' },
  stale: { tone: 'warning', icon: RiHistoryLine, label: 'Stale' },
  forbidden: { tone: 'danger', icon: RiLockLine, label: 'Forbidden' },
  'not-installed': {
    tone: 'neutral',
    icon: RiSubtractLine,
    label: 'Not installed',
  },
};

/** A state that only a newer backend knows is shown by its name. */
export function describeSource(status: SourceStatus): Required<Status> {
  const other = { tone: 'neutral', icon: RiQuestionLine, label: status };
  return SOURCE_STATUS[status] ?? other;
}
