import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { toParams } from '../api/requests';
import { TabLink } from '../shared/entities';
import { objectId } from './branches';
import { labelOf } from './words';

/** A link to an instance's tree, on the tab of an entity that shows it. */
export function InstanceLink(props: {
  entityRef?: string;
  instance: ObjectRef;
}) {
  const { entityRef, instance } = props;
  if (!entityRef) return <b>{labelOf(instance)}</b>;
  const tab = `infrastructure?${toParams({ instance: objectId(instance) })}`;
  return <TabLink entityRef={entityRef} tab={tab} text={labelOf(instance)} />;
}
