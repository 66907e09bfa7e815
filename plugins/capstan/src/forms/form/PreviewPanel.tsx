import { Text } from '@backstage/ui';
import type {
  DryRunResult,
  PreviewedObject,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  RiCloseCircleLine,
  RiLockLine,
  RiQuestionLine,
} from '@remixicon/react';
import { useId } from 'react';
import { Fold } from '../../shared/Fold';
import { Note, NoteLine } from '../../shared/Note';
import { type Status, StatusLabel } from '../../shared/StatusLabel';
import styles from './Form.module.css';
import type { Form } from './useForm';

const DRY_RUN: Record<DryRunResult['state'], Status> = {
  passed: { tone: 'success', label: 'Dry run passed' },
  rejected: {
    tone: 'danger',
    icon: RiCloseCircleLine,
    label: 'Rejected by the cluster',
  },
  'not-permitted': {
    tone: 'neutral',
    icon: RiLockLine,
    label: 'Dry run not permitted',
  },
  unavailable: {
    tone: 'warning',
    icon: RiQuestionLine,
    label: 'Dry run unavailable',
  },
  skipped: { tone: 'neutral', label: 'No dry run' },
};

function ObjectPreview(props: {
  object: PreviewedObject;
  open: boolean;
  hasVerdict: boolean;
}) {
  const { kind, name, yaml, dryRun } = props.object;
  // A rejection is spelled out above the form.
  const needsReason = ['unavailable', 'skipped'].includes(dryRun.state);
  const status = props.hasVerdict && DRY_RUN[dryRun.state];
  return (
    <li aria-label={`${kind} ${name}`}>
      <Fold
        open={props.open}
        summary={
          <>
            <span className={styles.objectName}>
              <strong>{kind}</strong> {name}
            </span>
            {status && <StatusLabel {...status} />}
          </>
        }
      >
        {/* eslint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls. */}
        <pre className={styles.yaml} tabIndex={0}>
          {yaml}
        </pre>
      </Fold>
      {status && needsReason && dryRun.message && (
        <NoteLine className={styles.verdict}>{dryRun.message}</NoteLine>
      )}
    </li>
  );
}

function progressOf({ phase, preview, failure }: Form): string {
  if (phase === 'checking') return 'Checking…';
  if (phase === 'failed') return preview ? 'Out of date' : 'Not available';
  if (phase === 'dry-run') return 'Asking the cluster…';
  if (failure) return `No dry run. ${failure.message}`;
  if (!preview?.valid) return 'Not ready to submit';
  return 'Ready to submit';
}

/** The resource and its children as they would be, with the cluster's verdict. */
export function PreviewPanel({ form }: { form: Form }) {
  const id = useId();
  const { resource, children = [], cluster } = form.preview ?? {};
  const objects = resource ? [resource, ...children] : [];
  const wasAsked = objects.some(it => it.dryRun.state !== 'skipped');
  const hasVerdict =
    form.phase === 'settled' && (wasAsked || Boolean(form.preview?.valid));
  return (
    <section aria-labelledby={id} className={styles.preview}>
      <div className={styles.previewHeader}>
        <Text as="h3" id={id} variant="body-large" weight="bold">
          Preview
        </Text>
        <Note>{progressOf(form)}</Note>
      </div>
      {objects.length === 0 && (
        <Text as="p" color="secondary">
          The {form.schema.kind} and the objects generated from it appear here
          as you fill in the form.
        </Text>
      )}
      <ul className={styles.objects}>
        {objects.map((object, at) => (
          <ObjectPreview
            key={`${at} ${object.kind}`}
            object={object}
            open={at === 0}
            hasVerdict={hasVerdict}
          />
        ))}
      </ul>
      {hasVerdict &&
        cluster &&
        objects.some(it => it.dryRun.state === 'passed') && (
          <Note>Dry runs go to the cluster {cluster}, and change nothing.</Note>
        )}
    </section>
  );
}
