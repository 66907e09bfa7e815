import type { z } from 'zod';
import { valueAt } from '../../kubernetes';
import { BUILT_IN_PROFILES, type Profiles } from '../children/profiles';
import { IDENTITY_RULES } from '../names';
import { Templates } from '../Scope';
import type { Definition, Target } from '../Target';
import { defineNotes, isTemplate } from '../templates';
import { checkExpressions, presenceWarnings } from './checkExpressions';
import { header, katalog, type KatalogDocument } from './katalogSyntax';
import { readFields } from './readFields';
import { walk, type Path, type Report } from './Report';

const RENAMED = new Map([
  ['anyOf', 'or'],
  ['idp', 'serve'],
  ['admission', 'validation'],
]);

function reportIssue(issue: z.core.$ZodIssue, report: Report): void {
  if (issue.code !== 'unrecognized_keys') {
    report.error(issue.path, issue.message);
    return;
  }
  const known = issue.message.split(', ');
  for (const key of issue.keys) {
    const meant = [RENAMED.get(key), key.trim()].flatMap(name =>
      known.filter(it => it.toLowerCase() === name?.toLowerCase()),
    );
    const advice = meant.length
      ? `write ${meant[0]}`
      : `the keys here are: ${issue.message}`;
    report.error(
      [...issue.path, key],
      `Capstan does not support the key "${key}"; ${advice}`,
    );
  }
}

/** Reports values that YAML or JavaScript would silently change. */
function checkSpelling(written: unknown, report: Report): void {
  walk(written, [], (value, path) => {
    if (path.at(-1) === '__proto__')
      report.error(path, 'Capstan does not support the key "__proto__"');
    if (typeof value !== 'number' || path[0] === 'metadata') return;
    const source = report.sourceAt(path);
    if (source && source !== String(value))
      report.warn(path, `${source} is read as ${value}; quote it to keep it`);
  });
}

function checkIdentity({ entry }: Definition, at: Path, report: Report): void {
  const { serve = {}, namespaced = true } = entry;
  const place = (key: string) => [...at, 'serve', key];
  if (serve.enabled && namespaced && !serve.namespace)
    report.error(
      place('namespace'),
      'is required for a namespaced CRD; set it, or namespaced: false',
    );
  if (serve.namespace && !namespaced)
    report.error(place('namespace'), 'cannot be set with namespaced: false');
  for (const key of ['name', 'namespace'] as const) {
    const rule = IDENTITY_RULES[key];
    const text = serve[key];
    if (text && !isTemplate(text) && !rule.test(text))
      report.error(place(key), `must be a template, or ${rule.expected}`);
  }
}

function checkLinks({ entry, fields }: Definition, at: Path, report: Report) {
  const keys = fields.map(({ key }) => key);
  if (!entry.serve?.name && !keys.includes('name')) keys.push('name');
  entry.validation?.rules?.forEach(({ link, field }, index) => {
    const place = [...at, 'validation', 'rules', index, 'link'];
    if (link && !keys.includes(link))
      report.error(
        place,
        `"${link}" is not a key of serve.fields, serve.labels or serve.annotations; use one of: ${keys.join(', ')}`,
      );
    else if (link && field === `spec.${link}`)
      report.error(place, `"${link}" is redundant, as the field is ${field}`);
  });
}

function readProfiles(document: KatalogDocument, report: Report): Profiles {
  const own = document.profiles?.resources ?? [];
  const profiles = new Map(BUILT_IN_PROFILES);
  own.forEach(({ name, requests, limits }, index) => {
    if (own.findIndex(it => it.name === name) < index)
      report.error(
        ['profiles', 'resources', index, 'name'],
        `the profile "${name}" is defined twice`,
      );
    profiles.set(name, { requests, limits });
  });
  return profiles;
}

const notePath = (index: number, key: string) => [
  'notes',
  'functions',
  index,
  key,
];

function readNotes(document: KatalogDocument, report: Report) {
  const definitions = document.notes?.functions ?? [];
  const { notes, problems, warnings } = defineNotes(definitions);
  for (const { index, key, message } of problems)
    report.error(notePath(index, key), message);
  for (const { index, key, message } of warnings)
    report.warn(notePath(index, key), message);
  return {
    templates: new Templates(notes),
    notes: definitions.map(({ name, expression }) => ({ name, expression })),
  };
}

function toTarget(definition: Definition, at: Path, report: Report): Target {
  const { apiTypes, serve, namespaced = true } = definition.entry;
  return {
    name: serve?.target ?? apiTypes.kind.toLowerCase(),
    served: serve?.enabled ?? false,
    ...report.place(at),
    ...apiTypes,
    apiVersion: `${apiTypes.group}/${apiTypes.version}`,
    namespaced,
    isFromKatalog: true,
    usesClock: definition.clockKey !== undefined,
    usesInstances: definition.instancesKey !== undefined,
    definition,
  };
}

export function readDocument(written: unknown, report: Report): Target[] {
  // Another kind of manifest gets one error, not one for each key.
  const kind = valueAt(written, 'kind');
  if (kind !== undefined && !header.shape.kind.safeParse(kind).success) {
    report.error(['kind'], `must be Katalog, not ${JSON.stringify(kind)}`);
    return [];
  }
  checkSpelling(written, report);
  const { data: document, error } = katalog.safeParse(written);
  for (const issue of error?.issues ?? []) reportIssue(issue, report);
  if (!document) return [];

  const { templates, notes } = readNotes(document, report);
  const profiles = readProfiles(document, report);
  const targets = Object.entries(document.spec.crds)
    .filter(([, entry]) => entry.enabled !== false)
    .map(([name, entry]) => {
      const at = ['spec', 'crds', name];
      const fields = readFields(entry, at, report);
      const definition = { entry, fields, templates, notes, profiles };
      checkIdentity(definition, at, report);
      checkLinks(definition, at, report);
      const source = valueAt(written, ...at);
      const found = checkExpressions(definition, source, at, report);
      return toTarget({ ...definition, ...found }, at, report);
    });

  const allFields = targets.flatMap(({ definition }) => definition.fields);
  notes.forEach(({ name }, index) => {
    const calls = templates.notes.get(name)?.calls ?? [];
    for (const warning of presenceWarnings(calls, allFields))
      report.warn(notePath(index, 'expression'), warning);
  });
  return targets;
}
