import { useApi } from '@backstage/frontend-plugin-api';
import {
  Alert,
  Button,
  Dialog,
  DialogBody,
  DialogFooter,
  DialogHeader,
  Flex,
} from '@backstage/ui';
import {
  opensPullRequests,
  type ApplyAccepted,
  type EditableResource,
  type FormSchemaResponse,
  type FormValues,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  type FormEvent,
  type ReactNode,
  useCallback,
  useEffect,
  useId,
  useRef,
  useState,
} from 'react';
import { capstanApiRef } from '../../api/CapstanClient';
import { reads } from '../../api/reads';
import { RequestError, statusOf, toError } from '../../api/RequestError';
import { LiveContent } from '../../live/LiveContent';
import { useLiveData } from '../../live/useLiveData';
import { FormView } from '../form/FormView';
import { type FormStart, useForm } from '../form/useForm';
import { useGate } from '../form/useGate';
import { catchUp, type Clash, describeClash } from './catchUp';

interface EditProps {
  resource: EditableResource;
  /** Gives the resource as it is now, or nothing if it is gone. */
  reload(resource: EditableResource): Promise<EditableResource | undefined>;
  onSaved(outcome: ApplyAccepted): void;
  onClose(): void;
}

interface Failure {
  status: 'info' | 'warning' | 'danger';
  title: string;
  description: ReactNode;
}

const OWN_SAVE: Failure = {
  status: 'info',
  title: 'Your earlier change was saved',
  description: 'Save again for anything that you have changed since.',
};

function conflictNotice(clashes: Clash[]): Failure {
  return {
    status: 'warning',
    title: 'Someone else changed this meanwhile',
    description: (
      <>
        The form now has their values, with your changes on top. Review it, and
        save again.
        {clashes.map(clash => (
          <div
            key={`${clash.key} ${clash.label}`}
            style={{ overflowWrap: 'anywhere' }}
          >
            <strong>{describeClash(clash)}</strong> Saving replaces theirs.
          </div>
        ))}
      </>
    ),
  };
}

const isRefusal = (error: unknown) =>
  error instanceof RequestError && error.status < 500;

function failureOf(error: unknown): Failure {
  return {
    status: 'danger',
    title: isRefusal(error)
      ? 'The change was refused'
      : 'The change was not confirmed',
    description: toError(error).message,
  };
}

function Editor(
  props: EditProps & {
    schema: FormSchemaResponse;
    formId: string;
    isSaving: boolean;
    setSaving(isSaving: boolean): void;
  },
) {
  const client = useApi(capstanApiRef);
  const [start, setStart] = useState<FormStart>({
    ...props.resource,
    isStored: true,
  });
  const [failure, setFailure] = useState<Failure>();
  const form = useForm(props.schema, start);
  const root = useRef<HTMLDivElement>(null);
  const alert = useRef<HTMLDivElement>(null);
  useEffect(
    () => void alert.current?.scrollIntoView({ block: 'nearest' }),
    [failure],
  );

  const unconfirmed = useRef<FormValues>();
  const clashes = useRef<Clash[]>([]);
  // The user may go on typing while the present version is fetched.
  const latest = useRef({ form, start });
  latest.current = { form, start };

  /** Puts the user's changes on top of the present version, if that is a new one. */
  const { reload, resource } = props;
  const followLatest = useCallback(async () => {
    const asked = latest.current.start;
    const now = await reload(resource).catch(() => undefined);
    const { form: current, start: before } = latest.current;
    if (!now || now.version === before.version) return before !== asked;
    const moved = catchUp(current.allInputs, current.typed, {
      before: before.values,
      after: now.values,
      unconfirmed: unconfirmed.current,
    });
    // An earlier clash stands until the user saves, or changes the value.
    const standing = clashes.current.filter(
      ({ key, entry }) =>
        moved.typed.get(key) === entry &&
        !moved.clashes.some(it => it.key === key),
    );
    clashes.current = [...standing, ...moved.clashes];
    current.setTyped(moved.typed);
    setStart({ ...now, isStored: true });
    setFailure(moved.isOwnSave ? OWN_SAVE : conflictNotice(clashes.current));
    return true;
  }, [reload, resource]);

  // A preview's 409 also means that the resource has changed.
  useEffect(() => {
    if (statusOf(form.failure) === 409) followLatest();
  }, [form.failure, followLatest]);

  async function save() {
    props.setSaving(true);
    setFailure(undefined);
    try {
      props.onSaved(await client.applyForm(form.submission));
    } catch (error) {
      if (!isRefusal(error)) unconfirmed.current = form.submission.values;
      if (statusOf(error) === 422) form.checkNow();
      const hasMoved = statusOf(error) === 409 && (await followLatest());
      if (!hasMoved) setFailure(failureOf(error));
      props.setSaving(false);
    }
  }
  const gate = useGate(form, root, save);

  function submit(event: FormEvent) {
    event.preventDefault();
    if (!props.isSaving) gate.attempt();
  }

  return (
    <form id={props.formId} noValidate onSubmit={submit}>
      <Flex direction="column" gap="4">
        {failure && <Alert ref={alert} role="alert" icon {...failure} />}
        <FormView ref={root} form={form} isWaiting={gate.isWaiting} />
      </Flex>
    </form>
  );
}

/** A resource's form, filled from its present values. */
export function EditDialog(props: EditProps) {
  const { kind, name, target, delivery } = props.resource;
  const live = useLiveData(reads.formSchema(target));
  const formId = useId();
  const [isSaving, setSaving] = useState(false);
  const isProposal = opensPullRequests(delivery);
  // It stays open while saving, so that the outcome is never lost.
  const close = () => !isSaving && props.onClose();
  return (
    <Dialog
      isOpen
      isDismissable={false}
      width="min(64rem, 100vw - 2rem)"
      onOpenChange={close}
    >
      <DialogHeader>
        Change {kind} {name}
      </DialogHeader>
      <DialogBody>
        <LiveContent live={live} subject="form">
          {schema => (
            <Editor {...props} {...{ schema, formId, isSaving, setSaving }} />
          )}
        </LiveContent>
      </DialogBody>
      <DialogFooter>
        <Button variant="secondary" isDisabled={isSaving} onPress={close}>
          Cancel
        </Button>
        <Button
          variant="primary"
          type="submit"
          form={formId}
          isPending={isSaving}
          isDisabled={!live.loaded}
        >
          {isProposal ? 'Open a pull request' : 'Save'}
        </Button>
      </DialogFooter>
    </Dialog>
  );
}
