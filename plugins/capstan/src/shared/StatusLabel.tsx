import type { Staleness } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  type RemixiconComponentType,
  RiAlertLine,
  RiCheckboxCircleLine,
  RiErrorWarningLine,
  RiHistoryLine,
  RiInformationLine,
  RiSubtractLine,
} from '@remixicon/react';
import type { ReactNode } from 'react';
import styles from './StatusLabel.module.css';

export const TONE_ICONS = {
  success: RiCheckboxCircleLine,
  info: RiInformationLine,
  warning: RiErrorWarningLine,
  danger: RiAlertLine,
  neutral: RiSubtractLine,
};

export interface Status {
  tone: keyof typeof TONE_ICONS;
  /** By default, the tone's icon. */
  icon?: RemixiconComponentType;
  label: string;
}

type MarkProps = Omit<Status, 'icon'> & { stale?: Staleness };

/** A state as icon, words and colour, so that colour is never the only cue. */
export function StatusLabel({ tone, icon, label }: Status) {
  const Icon = icon ?? TONE_ICONS[tone];
  return (
    <span className={styles.label} data-tone={tone}>
      <Icon size={14} aria-hidden />
      {label}
    </span>
  );
}

/** A status that may be stale, in which case it is grey and says "Last known". */
export function Mark({ tone, label, stale }: MarkProps) {
  if (!stale) return <StatusLabel tone={tone} label={label} />;
  return <StatusLabel tone="neutral" label={`Last known: ${label}`} />;
}

/** A line that starts with a status, followed by its explanation. */
export function MarkedLine(props: MarkProps & { children?: ReactNode }) {
  return (
    <div>
      <Mark {...props} /> {props.children}
    </div>
  );
}

export function StaleMark({ stale }: { stale: Staleness | undefined }) {
  if (!stale) return null;
  return (
    <span title={stale.reason}>
      <StatusLabel tone="warning" icon={RiHistoryLine} label="Stale" />
    </span>
  );
}
