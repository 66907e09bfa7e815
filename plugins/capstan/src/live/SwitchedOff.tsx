import { RiToggleLine } from '@remixicon/react';
import { Placeholder } from '../shared/Placeholder';
import type { LiveSnapshot } from './LiveQuery';

/** Replaces a whole view when its feature is switched off in the backend. */
export function SwitchedOff({ live }: { live: LiveSnapshot<unknown> }) {
  return (
    <Placeholder icon={RiToggleLine} title="This feature is switched off">
      {live.failure?.reason} Your platform team sets that in the app-config.
    </Placeholder>
  );
}
