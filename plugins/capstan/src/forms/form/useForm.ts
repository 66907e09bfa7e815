import { useApi } from '@backstage/frontend-plugin-api';
import type {
  FormSchemaResponse,
  FormValues,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  useLayoutEffect,
  useMemo,
  useState,
  useSyncExternalStore,
} from 'react';
import { capstanApiRef, type Submission } from '../../api/CapstanClient';
import { changesOf, valuesOf } from './answers';
import {
  type Entry,
  entryOf,
  type Input,
  inputsOf,
  type Typed,
  visibleInputs,
  withinGroups,
} from './inputs';
import { Previewer } from './Previewer';
import { placeViolations, withRejections } from './violations';

/** What a form starts from. `values` must keep its identity. */
export interface FormStart {
  values: FormValues;
  version?: string;
  /** The resource has these values, so they need not be sent. */
  isStored?: boolean;
}

interface Question extends Submission {
  touched: ReadonlySet<string>;
}

export type Form = ReturnType<typeof useForm>;

/** Holds what the user enters, and the server's preview of it. */
export function useForm(fresh: FormSchemaResponse, start: FormStart) {
  const client = useApi(capstanApiRef);
  // A refresh that brings the same schema must not ask again.
  const text = useMemo(() => JSON.stringify(fresh), [fresh]);
  const schema = useMemo((): FormSchemaResponse => JSON.parse(text), [text]);
  const { values: present, version, isStored } = start;
  const isEdit = version !== undefined;
  const inputs = useMemo(() => inputsOf(schema, isEdit), [schema, isEdit]);
  const [typed, setTyped] = useState<Typed>(new Map());
  const [showsAll, setShowsAll] = useState(isEdit);

  const question = useMemo(
    (): Question => ({
      target: schema.target,
      values: isEdit
        ? {
            ...(!isStored && present),
            ...changesOf(inputs, present, typed, isStored ? present : {}),
          }
        : valuesOf(inputs, present, typed),
      version,
      touched: new Set(typed.keys()),
    }),
    [schema, inputs, present, typed, version, isEdit, isStored],
  );
  const previewer = useMemo(
    () =>
      new Previewer<Question>((...request) =>
        client.previewForm(...request).then(withRejections),
      ),
    [client],
  );
  useLayoutEffect(() => {
    if (schema.canSubmit) previewer.check(question);
    return () => previewer.stop();
  }, [previewer, question, schema]);
  const { answer, phase, failure } = useSyncExternalStore(
    previewer.subscribe,
    previewer.getSnapshot,
  );

  const shown = visibleInputs(inputs, schema, answer?.preview.visible).map(
    input => withinGroups(input, answer?.preview.groups),
  );
  return {
    schema,
    isEdit,
    inputs: shown,
    allInputs: inputs,
    typed,
    setTyped,
    submission: question satisfies Submission,
    preview: answer?.preview,
    phase,
    failure,
    violations: placeViolations(
      answer?.preview ?? { valid: false, violations: [] },
      shown.map(input => input.key),
      // Use the fields touched when the answer was requested, or the first keystroke
      // would briefly show "is required".
      showsAll ? 'all' : (answer?.question.touched ?? new Set()),
    ),
    /** Whether the violations of untouched values are shown too. */
    showsAll: showsAll || Boolean(answer?.preview.valid),
    /** What an edit started from. */
    stored: isEdit ? present : undefined,
    entryOf: (input: Input) => entryOf(input, present, typed),
    enter: (key: string, entry: Entry) =>
      setTyped(before => new Map(before).set(key, entry)),
    showAll: () => setShowsAll(true),
    checkNow: () => previewer.check(question, 0),
  };
}
