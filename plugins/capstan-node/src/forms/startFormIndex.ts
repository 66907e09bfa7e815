import type { KatalogStatus } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Emitter, messageOf } from '@capstan-gitops/core';
import {
  describeForm,
  describeKatalogProblem,
  findTargetClashes,
  type KatalogProblem,
  type Target,
} from '@capstan-gitops/core/forms';
import { isDeepStrictEqual } from 'node:util';
import type { FormsConfig } from '../config/forms';
import type {
  FormDocument,
  FormSource,
  RunningFormSource,
} from '../extensions/formSources';
import { createFormStorage } from './storage';
import type { FormIndex, FormIndexOptions } from './types';

/** An entity's name may have 63 characters, of which a Template's prefix takes 8. */
const TEMPLATE_NAME = /^(?=.{1,55}$)[a-z0-9]+([._-][a-z0-9]+)*$/i;
const NOT_READ = 'The file has not been read yet';

function nameErrors(target: Target): KatalogProblem[] {
  const { name, served, file, key, line } = target;
  if (!served || TEMPLATE_NAME.test(name)) return [];
  const message =
    'A target must be at most 55 letters and digits, which single dashes, dots or underscores may separate';
  return [{ file, key: `${key}.serve.target`, line, message }];
}

/** Settings of the app-config that name nothing in the Katalogs, as far as they may concern one file. */
export function unusedSettings(
  settings: FormsConfig['targets'],
  targets: Target[],
  file: string,
): KatalogProblem[] {
  return settings.flatMap(({ target: name, ownerField }) => {
    const target = targets.find(it => it.name === name);
    if (!target) {
      const message = `capstan.forms.targets has settings for ${name}, but no Katalog has that target. A target that was renamed writes where capstan.forms.git says`;
      return { file, key: '', message };
    }
    const { fields } = describeForm(target);
    if (target.file !== file || !ownerField) return [];
    if (fields.some(it => it.key === ownerField)) return [];
    const message = `it has no field ${ownerField}, which the app-config names as its ownerField. The submitter's team owns what it makes`;
    return { file, key: `${target.key}.serve`, line: target.line, message };
  });
}

function combine(documents: FormDocument[], config: FormsConfig) {
  const targets: Target[] = [];
  const statuses = documents.map((document): KatalogStatus => {
    const { name: file, loaded, readError } = document;
    const errors: KatalogStatus['errors'] = [...document.errors];
    if (readError) errors.push({ file, key: '', message: readError });
    const state = errors.length === 0 ? 'live' : 'stale';
    if (!loaded && errors.length === 0)
      errors.push({ file, message: NOT_READ });
    const served: string[] = [];
    for (const target of loaded?.targets ?? []) {
      const own = [
        ...findTargetClashes([...targets, target]),
        ...nameErrors(target),
      ];
      errors.push(...own);
      if (own.length > 0) continue;
      targets.push(target);
      if (target.served) served.push(target.name);
    }
    return {
      file,
      state: loaded ? state : 'failed',
      loadedAt: loaded?.loadedAt,
      targets: served,
      errors,
      warnings: [...(loaded?.warnings ?? [])],
    };
  });
  // A document that has not loaded may hold the target that a setting names.
  if (documents.every(it => it.loaded))
    for (const { file, warnings } of statuses)
      warnings.push(...unusedSettings(config.targets, targets, file));
  return { documents, targets, statuses };
}

export async function startFormIndex(
  sources: FormSource[],
  config: FormsConfig,
  options: FormIndexOptions,
): Promise<FormIndex> {
  const { logger, urlReader } = options;
  const running: RunningFormSource[] = [];
  const changes = new Emitter();
  let current = combine([], config);

  const lastDocuments = new Map<RunningFormSource, typeof current.documents>();

  /** A source that throws keeps its last forms, and stops no other source. */
  function documentsOf(source: RunningFormSource) {
    try {
      lastDocuments.set(source, source.documents());
    } catch (error) {
      logger.error(`A form source failed: ${messageOf(error)}`);
    }
    return lastDocuments.get(source) ?? [];
  }

  function changed() {
    const before = new Map(current.statuses.map(it => [it.file, it.errors]));
    const documents = running.flatMap(documentsOf);
    current = combine(documents, config);
    for (const { file, errors } of options.logsErrors ? current.statuses : []) {
      if (isDeepStrictEqual(errors, before.get(file))) continue;
      for (const error of errors.filter(it => it.message !== NOT_READ))
        logger.error(describeKatalogProblem({ key: '', ...error }));
    }
    changes.emit();
  }
  const stop = () => running.forEach(it => it.stop?.());

  const storage = createFormStorage(options);
  try {
    for (const source of sources)
      running.push(await source.start({ storage, urlReader, logger, changed }));
  } catch (error) {
    stop();
    throw error;
  }
  changed();
  return {
    targets: () => current.targets,
    statuses: () => current.statuses,
    errorsOf: name =>
      current.documents.find(it => it.name === name)?.errors ?? [],
    firstRead: Promise.all(running.map(it => it.firstRead)),
    onChange: changes.subscribe,
    stop,
  };
}
