import type {
  ModuleLoading,
  Staleness,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { RiAlertLine } from '@remixicon/react';
import { Callout } from '../shared/Callout';
import { Mark } from '../shared/StatusLabel';

const STATES = {
  loads: { tone: 'success', label: 'Loads' },
  fails: { tone: 'danger', label: 'Does not load' },
  incomplete: { tone: 'warning', label: 'A file does not load' },
  checking: { tone: 'neutral', label: 'Checking' },
  unchecked: { tone: 'neutral', label: 'Not checked' },
} as const;

interface LoadingProps {
  loading?: ModuleLoading;
  stale?: Staleness;
}

export const isFaulty = (loading: ModuleLoading | undefined) =>
  loading?.state === 'fails' || loading?.state === 'incomplete';

export function LoadingMark({ loading, stale }: LoadingProps) {
  return loading ? <Mark {...STATES[loading.state]} stale={stale} /> : null;
}

export function LoadingFault({ loading }: LoadingProps) {
  if (!loading || !isFaulty(loading)) return null;
  const { tone, label } = STATES[loading.state];
  return (
    <Callout tone={tone} icon={RiAlertLine}>
      <b>{label}:</b>{' '}
      {loading.message ?? 'The owner of its MicroFrontend can see why.'}
    </Callout>
  );
}
