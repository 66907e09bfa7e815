import { RiBroadcastLine, RiMoreLine, RiWifiOffLine } from '@remixicon/react';
import { type Status, StatusLabel } from '../shared/StatusLabel';
import { type LiveSnapshot, POLL_MS } from './LiveQuery';
import type { LinkState } from './SignalLink';

const LINK_STATUS: Record<LinkState, Status> = {
  connecting: { tone: 'neutral', icon: RiMoreLine, label: 'Connecting' },
  live: { tone: 'neutral', icon: RiBroadcastLine, label: 'Live updates on' },
  interrupted: {
    tone: 'warning',
    icon: RiWifiOffLine,
    label: `Live updates interrupted; checking every ${POLL_MS / 1000} s`,
  },
};

/** Says whether changes reach the view as they happen. */
export function LiveIndicator({ live }: { live: LiveSnapshot<unknown> }) {
  // Do not claim live updates while requests fail.
  const shown = live.loaded && (!live.failure || live.link === 'interrupted');
  return (
    <span role="status">
      {shown && <StatusLabel {...LINK_STATUS[live.link]} />}
    </span>
  );
}
