import type { Placement } from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiUserSharedLine } from '@remixicon/react';
import { StatusLabel } from '../shared/StatusLabel';

/** Says that a placement runs in another team's Namespace. */
export function GuestMark({ guest }: Pick<Placement, 'guest'>) {
  if (!guest) return null;
  const team = guest.namespaceOwner?.replace(/^\w+:(default\/)?/, '');
  const label = team
    ? `In a Namespace of ${team}`
    : 'Outside the team’s Namespaces';
  return (
    <div>
      <StatusLabel tone="warning" icon={RiUserSharedLine} label={label} />
    </div>
  );
}
