import { useEntity } from '@backstage/plugin-catalog-react';
import { ANNOTATION_RESTORED } from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { Notice, SmallButton } from '../shared/controls';
import { useEntityRef } from '../shared/entities';
import { Moment } from '../shared/Time';
import { RemoveEntityDialog } from './RemoveEntityDialog';

/** Tells an entity's owner that it was deleted, and that Capstan has put it back. */
export function RestoredCard() {
  const entityRef = useEntityRef();
  const time = useEntity().entity.metadata.annotations?.[ANNOTATION_RESTORED];
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Notice
        status="info"
        title="This entity was deleted, and has come back"
        customActions={
          <SmallButton onPress={() => setAsking(true)}>
            How to remove it
          </SmallButton>
        }
      >
        Capstan put it back at <Moment time={time} />, since what it is made
        from still exists.
      </Notice>
      {isAsking && (
        <RemoveEntityDialog
          entityRef={entityRef}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
