import type {
  Placement,
  RolloutDetails,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { shortImage } from '../../images/splitImage';
import { describeStep } from '../words';
import { Actions } from './Actions';

export function RolloutActions(props: {
  placement: Placement;
  rollout: RolloutDetails;
}) {
  const { cluster, namespace, images } = props.placement;
  const {
    kind,
    name,
    steps,
    stepIndex: index,
    promoted,
    aborted,
  } = props.rollout;
  const isAtStep = index !== undefined && !promoted && !aborted;
  return (
    <Actions
      part="rollout"
      object={{ cluster, namespace, kind, name }}
      offered={props.rollout}
      facts={{
        Images: images.map(shortImage).join(', '),
        'Now at': isAtStep ? describeStep({ index, count: steps.length }) : '',
      }}
    />
  );
}
