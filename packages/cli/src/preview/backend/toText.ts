import type { Entity } from '@backstage/catalog-model';
import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  CatalogDifference,
  ChangedField,
  LeftOutWorkload,
  Preview,
  PreviewedComponent,
} from '@capstan-gitops/backstage-plugin-catalog-backend-module-capstan/preview';
import { describeObject, stringAt } from '@capstan-gitops/core';
import { printable } from '../../terminal';

const MAX_NAMED = 12;
const MAX_VALUE_LENGTH = 100;

const indented = (lines: string[]) => lines.map(line => `  ${line}`);
const counted = (count: number, noun: string) =>
  `${count} ${noun}${count === 1 ? '' : 's'}`;
const section = (heading: string, lines: string[]) =>
  lines.length > 0 ? [heading, ...indented(lines), ''] : [];

const refOf = ({ kind, metadata }: Entity) =>
  `${kind}:${metadata.namespace}/${metadata.name}`.toLowerCase();
const withoutDefault = (ref: string) => ref.replace(':default/', ':');
const nameIn = (ref: string) => ref.replace(/^\w+:(default\/)?/, '');

function firstOf(names: string[], most = MAX_NAMED): string {
  const hidden = names.length - most;
  const rest = hidden > 0 ? ` and ${hidden} more` : '';
  return names.slice(0, most).join(', ') + rest;
}

/** One line for each namespace and kind. */
function workloadLines(objects: ObjectRef[], most?: number): string[] {
  const groups = Map.groupBy(
    objects,
    it => `${it.cluster}${it.namespace && `/${it.namespace}`} ${it.kind}`,
  );
  return Array.from(groups, ([place, own]) => {
    const names = own.map(it => it.name);
    return `${place} ${firstOf(names, most)}`;
  }).sort();
}

function componentLines(component: PreviewedComponent, entity?: Entity) {
  const { entityRef, nameReason, ownerReason, workloads, instances } =
    component;
  const owner = withoutDefault(stringAt(entity?.spec, 'owner') ?? '');
  const { own = [], guests = [] } = Object.groupBy(workloads, it =>
    it.guest ? 'guests' : 'own',
  );
  return [
    nameIn(entityRef),
    ...indented([
      `name:  ${nameReason}`,
      ...(ownerReason ? [`owner: ${owner}. ${ownerReason}`] : []),
      ...workloadLines(own, Infinity).map(it => `runs:  ${it}`),
      ...workloadLines(
        instances.filter(it => !it.guest),
        Infinity,
      ).map(it => `has:   ${it}`),
      ...workloadLines(
        [...guests, ...instances.filter(it => it.guest)],
        Infinity,
      ).map(it => `guest: ${it}`),
    ]),
  ];
}

function createdSections({
  entities,
  components,
  resources,
}: Preview): string[] {
  const byRef = new Map(entities.map(it => [refOf(it), it]));
  const created = components.filter(it => it.outcome === 'created');
  const bySystem = Map.groupBy(created, it =>
    nameIn(stringAt(byRef.get(it.entityRef)?.spec, 'system') ?? ''),
  );
  const systems = [...bySystem.keys()].filter(Boolean).sort();
  const made = resources.filter(it => it.outcome === 'created');
  const listed = new Set([...created, ...made].map(it => it.entityRef));
  const others = [...byRef].filter(([ref]) => !listed.has(ref));
  return [
    ...[...systems, ''].flatMap(system => {
      const own = bySystem.get(system) ?? [];
      return section(
        `${system ? `System ${system}` : 'In no System'}: ${counted(own.length, 'component')}`,
        own.flatMap(it => componentLines(it, byRef.get(it.entityRef))),
      );
    }),
    ...section(
      'Resources',
      made.flatMap(it => componentLines(it, byRef.get(it.entityRef))),
    ),
    ...section(
      'Other entities',
      others.map(([ref, { spec }]) => {
        const owner = withoutDefault(stringAt(spec, 'owner') ?? 'nobody');
        return `${withoutDefault(ref)}, owned by ${owner}`;
      }),
    ),
  ];
}

const leftOutLines = (workloads: LeftOutWorkload[]) =>
  [...Map.groupBy(workloads, it => it.reason)].flatMap(([reason, own]) => [
    `${reason} (${own.length})`,
    ...indented(workloadLines(own.map(it => it.object))),
  ]);

function problemLines(problem: Problem): string[] {
  const { object, annotation, message, fix, count = 1 } = problem;
  const more = count > 1 ? `, and ${count - 1} more` : '';
  return [
    `${annotation ? `${annotation}: ` : ''}${message}`,
    ...indented([`at:  ${describeObject(object)}${more}`, `fix: ${fix}`]),
  ];
}

function fieldLine({ path, before, after }: ChangedField): string {
  const texts = [before, after].map(it => JSON.stringify(it) ?? '(none)');
  const isShort = texts.every(it => it.length <= MAX_VALUE_LENGTH);
  return isShort ? `${path}: ${texts.join(' -> ')}` : `${path} differs`;
}

const differenceLines = (difference: CatalogDifference) => [
  ...difference.added.map(ref => `+ ${withoutDefault(ref)}`),
  ...difference.changed.flatMap(({ entityRef, fields }) => [
    `~ ${withoutDefault(entityRef)}`,
    ...indented(indented(fields.map(fieldLine))),
  ]),
  ...difference.removed.map(ref => `- ${withoutDefault(ref)}`),
  ...(difference.notCompared.length > 0
    ? [
        `Not compared, as they may come from clusters or namespaces that were not read: ${firstOf(difference.notCompared.map(withoutDefault))}`,
      ]
    : []),
];

function totals(preview: Preview): string[] {
  const { entities, components, resources, problems, difference } = preview;
  const leftOut = preview.leftOut.filter(it => !it.isInstance);
  const without = preview.leftOut.length - leftOut.length;
  const held = [...components, ...resources].flatMap(it => it.instances).length;
  const kinds = [...Map.groupBy(entities, it => it.kind)]
    .map(([kind, own]) => counted(own.length, kind))
    .join(', ');
  const joined = components.filter(it => it.outcome === 'joined');
  const refused = leftOut.filter(it => it.isRefused).length;
  const placed = components.flatMap(it => it.workloads).length;
  return [
    `Entities:  ${kinds || 'none'}`,
    `Joined:    ${counted(joined.length, 'registered Component')}`,
    `Workloads: ${placed} in components, ${refused} refused, ${leftOut.length - refused} left out`,
    ...(held + without > 0
      ? [`Instances: ${held} in entities, ${without} refused or left out`]
      : []),
    `Problems:  ${problems.length}`,
    difference
      ? `Catalog:   ${difference.added.length} added, ${difference.changed.length} changed, ${difference.removed.length} removed, ${difference.unchanged.length} unchanged, ${difference.notCompared.length} not compared`
      : 'Owners were not checked, and nothing is taken to be registered. For both, give --catalog.',
    ...(preview.unread.length > 0 ? ['INCOMPLETE. Not read:'] : []),
    ...indented(preview.unread),
  ];
}

export function toText(preview: Preview): string {
  const { components, leftOut, problems, difference } = preview;
  const joined = components.filter(it => it.outcome === 'joined');
  const lines = [
    ...createdSections(preview),
    ...section(
      'Joined to registered components',
      joined.flatMap(it => componentLines(it)),
    ),
    ...section(
      'Joined to registered Resources',
      preview.resources
        .filter(it => it.outcome === 'joined')
        .flatMap(it => componentLines(it)),
    ),
    ...section('Refused', leftOutLines(leftOut.filter(it => it.isRefused))),
    ...section('Left out', leftOutLines(leftOut.filter(it => !it.isRefused))),
    ...section('Problems', problems.flatMap(problemLines)),
    ...section(
      'Difference from the catalog',
      difference ? differenceLines(difference) : [],
    ),
    ...totals(preview),
  ];
  // A line break in a cluster's text would let it forge a line.
  return lines
    .map(
      line =>
        `${printable(line.replace(/[\n\p{Zl}\p{Zp}\p{Bidi_C}]/gu, ' '))}\n`,
    )
    .join('');
}
