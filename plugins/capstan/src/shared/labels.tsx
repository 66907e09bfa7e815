import { EntityRefLink } from '@backstage/plugin-catalog-react';
import type { Staleness } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiAlertLine,
  RiCheckboxCircleLine,
  RiErrorWarningLine,
  RiHistoryLine,
  RiInformationLine,
  RiSubtractLine,
} from '@remixicon/react';
import { type Status, StatusLabel } from './StatusLabel';

const ICONS = {
  success: RiCheckboxCircleLine,
  info: RiInformationLine,
  warning: RiErrorWarningLine,
  danger: RiAlertLine,
  neutral: RiSubtractLine,
};

/** A status with its tone's own icon. A stale one is grey and marked "Last known". */
export function Mark(props: {
  tone: Status['tone'];
  label: string;
  stale?: Staleness;
}) {
  const tone = props.stale ? 'neutral' : props.tone;
  const label = props.stale ? `Last known: ${props.label}` : props.label;
  return <StatusLabel tone={tone} icon={ICONS[tone]} label={label} />;
}

export function StaleMark({ stale }: { stale: Staleness | undefined }) {
  if (!stale) return null;
  return (
    <span title={stale.reason}>
      <StatusLabel tone="warning" icon={RiHistoryLine} label="Stale" />
    </span>
  );
}

/** A link to an entity, or only its text if it is not in the catalog. */
export function CatalogLink(props: {
  entityRef: string | undefined;
  children: string;
}) {
  const { entityRef, children } = props;
  if (!entityRef) return <span>{children}</span>;
  return <EntityRefLink entityRef={entityRef}>{children}</EntityRefLink>;
}
