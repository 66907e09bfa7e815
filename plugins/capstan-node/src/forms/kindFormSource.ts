import { toError } from '@backstage/errors';
import {
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { compareText, pathOf, type KubeObject } from '@capstan-gitops/core';
import { defineForm, type FormDefinition } from '@capstan-gitops/core/forms';
import { isDeepStrictEqual } from 'node:util';
import type { FormDocument, FormSource } from '../extensions/formSources';
import type { MirroredKind, MirrorService } from '../mirror/types';

/** @public */
export interface KindFormSourceOptions<T extends KubeObject> {
  /** The last known forms are stored under it, so it must not change. */
  id: string;
  mirror: Pick<MirrorService, 'onSourcesChange' | 'supplierErrors'>;
  kind: MirroredKind<T>;
  /** Gives nothing for an object without a form. If it throws, the object keeps its last form. */
  formOf(object: T): FormDefinition | undefined;
}

/** A document, and the definition of its last good version. */
interface KnownForm extends FormDocument {
  definition?: FormDefinition;
}

/** Gives the form of an object's present version, or else the one known before, with errors. */
function updated(
  known: KnownForm,
  formOf: () => FormDefinition | undefined,
): KnownForm | undefined {
  const { name } = known;
  try {
    const definition = formOf();
    if (!definition) return undefined;
    if (isDeepStrictEqual(definition, known.definition))
      return { ...known, errors: [] };
    const { errors, ...loaded } = defineForm(name, definition);
    return errors.length > 0
      ? { ...known, errors }
      : { name, definition, loaded, errors };
  } catch (error) {
    const { message } = toError(error);
    return { ...known, errors: [{ file: name, key: '', message }] };
  }
}

function failureOf(source?: SourceState): string | undefined {
  if (!source || isCurrent(source)) return undefined;
  return `The list of ${source.kind} in ${source.cluster} is ${source.state}`;
}

/** Says why some cluster's objects may be missing, if they may. */
function outageOf({ kind, mirror }: KindFormSourceOptions<KubeObject>) {
  const sources = kind.sources();
  if (sources.length === 0 || mirror.supplierErrors().length > 0)
    return 'Not every cluster is known yet';
  return sources.map(failureOf).find(Boolean);
}

/**
 * A source with a form for each object of a kind. An object's form is removed only
 * when every cluster is known not to have the object.
 *
 * @public
 */
export function createKindFormSource<T extends KubeObject>(
  options: KindFormSourceOptions<T>,
): FormSource {
  const { id, kind, mirror } = options;
  return {
    id,
    async start({ storage, changed }) {
      let storedText = (await storage.get(id))?.bytes.toString() ?? '[]';
      const stored: [string, FormDefinition][] = JSON.parse(storedText);
      let forms = stored.flatMap(
        ([name, form]) => updated({ name, errors: [] }, () => form) ?? [],
      );
      let timer: NodeJS.Immediate | undefined;

      function refresh() {
        timer = undefined;
        const known = new Map(forms.map(it => [it.name, it]));
        const next = new Map<string, KnownForm | undefined>();
        // Where clusters disagree about an object, the first by name decides.
        const entries = [...kind.entries()].sort((a, b) =>
          compareText(a.cluster, b.cluster),
        );
        for (const { cluster, object } of entries) {
          const name = `${kind.spec.kind} ${pathOf(object)}`;
          if (next.has(name)) continue;
          const last = known.get(name) ?? { name, errors: [] };
          const form = updated(last, () => options.formOf(object));
          const source = kind.sourceOf(cluster, object.namespace);
          next.set(name, form && { ...form, readError: failureOf(source) });
        }
        const readError = outageOf(options);
        for (const form of readError ? forms : [])
          if (!next.has(form.name)) next.set(form.name, { ...form, readError });

        const before = forms;
        forms = [...next.values()]
          .flatMap(it => it ?? [])
          .sort((a, b) => compareText(a.name, b.name));
        if (!isDeepStrictEqual(forms, before)) changed();
        void save();
      }

      async function save() {
        const good = forms.filter(it => it.definition);
        const text = JSON.stringify(good.map(it => [it.name, it.definition]));
        if (text === storedText) return;
        storedText = text;
        const loadedAt = new Date().toISOString();
        if (!(await storage.set(id, { bytes: Buffer.from(text), loadedAt })))
          storedText = '';
      }

      const schedule = () => void (timer ??= setImmediate(refresh));
      const stops = [
        kind.subscribe(schedule),
        mirror.onSourcesChange(schedule),
        () => clearImmediate(timer),
      ];
      refresh();
      return {
        documents: () => forms,
        stop: () => stops.forEach(stop => stop()),
      };
    },
  };
}
