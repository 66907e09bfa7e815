import type {
  AbsentElement,
  ExplainedElement,
  Explanation,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { pathOf, sortedSet } from '@capstan-gitops/core';
import {
  admitsNamespace,
  selectArea,
  type EvaluatedClass,
  type EvaluatedWebComponent,
  type ExcludedElement,
} from '@capstan-gitops/core/microfrontends';
import { z } from 'zod';
import { filterText, pageQuery } from '../../../http/input';
import type { ClusterView } from './ClusterView';
import { safeMessage } from './credentials';
import type { MayRead } from './rows';
import { areasOf, pathWarningsOf, rolesOf } from './rules';

/** The area that Polyfea's client opens by itself. */
const ROOT_AREA = 'shell';
const MAX_SUGGESTIONS = 500;

const longText = z.string({ error: 'expected one value' }).trim().max(2048);

export const explanationQuery = pageQuery.extend({
  cluster: filterText,
  class: filterText,
  area: filterText,
  path: longText.optional().transform(path => path || './'),
  // As in the roles header: any number of values, each split on commas.
  roles: z
    .preprocess(given => [given ?? []].flat().join(), longText)
    .transform(text => text.split(',').flatMap(role => role.trim() || [])),
  take: filterText
    .transform(text => (text === undefined ? undefined : Number(text)))
    .pipe(z.int({ error: 'expected a whole number' }).optional()),
});

/** A class whose areas are explained on an entity's page. */
export interface Subject {
  view: ClusterView;
  frontendClass: EvaluatedClass;
  entityRef: string;
}

/** The classes that an entity stands for, or has elements in. */
export function subjectsOf(view: ClusterView, entityRef: string): Subject[] {
  const { classes, microFrontends } = view.registry;
  const own = view.attachedTo(entityRef);
  const classOf = (microFrontendId = '') =>
    classes.get(microFrontends.get(microFrontendId)?.classId ?? '');
  const bound = [
    ...own.microFrontends.map(({ id }) => id),
    ...own.webComponents.map(({ microFrontendId }) => microFrontendId),
  ].flatMap(id => classOf(id) ?? []);
  // Any class may show an element that is bound to none, or can say why it does not.
  const loose = own.webComponents.filter(it => !classOf(it.microFrontendId));
  const all = loose.length > 0 ? [...classes.values()] : [];
  const admitting = all.filter(it =>
    loose.some(({ object }) => admitsNamespace(it.object, object.namespace)),
  );
  return [...new Set([...own.classes, ...bound, ...admitting, ...all])].map(
    frontendClass => ({ view, frontendClass, entityRef }),
  );
}

export function explain(
  { view, frontendClass, entityRef }: Subject,
  { area, path, roles, take, offset, limit }: z.output<typeof explanationQuery>,
  mayRead: MayRead,
): Explanation {
  const entityOf = ({ id }: EvaluatedWebComponent) =>
    view.entityOf('WebComponent', id);
  const isReadable = (it: { component: EvaluatedWebComponent }) =>
    mayRead(entityOf(it.component));
  const describe = (component: EvaluatedWebComponent): ExplainedElement => {
    const { namespace, name, element, priority, microFrontend } =
      component.object;
    return {
      namespace,
      name,
      element,
      priority,
      microFrontend: microFrontend && pathOf(microFrontend),
      entityRef: entityOf(component),
    };
  };
  const describeAbsent = (it: ExcludedElement): AbsentElement => ({
    ...describe(it.component),
    cause: it.cause,
    message: safeMessage(it.message),
    misses: it.misses,
    warnings: pathWarningsOf(it.component.object),
  });

  const [ownArea = ROOT_AREA] = view
    .attachedTo(entityRef)
    .webComponents.flatMap(({ object }) => areasOf(object));
  const request = { area: area ?? ownArea, path, roles, take };
  const selection = selectArea(view.registry, frontendClass, request);
  const shown = selection.elements
    .map((it, index) => ({ ...it, position: index + 1 }))
    .filter(isReadable);
  const excluded = selection.excluded.filter(isReadable);
  const relevanceRank = ({ component, cause }: ExcludedElement): number => {
    if (entityOf(component) === entityRef) return 0;
    if (cause === 'other-class') return 3;
    return areasOf(component.object).includes(request.area) ? 1 : 2;
  };
  const ranked = Map.groupBy(excluded, relevanceRank);
  const inClass = [
    ...shown,
    ...excluded.filter(({ cause }) => cause !== 'other-class'),
  ].map(({ component }) => component.object);
  const suggest = (values: string[]) =>
    sortedSet(values).slice(0, MAX_SUGGESTIONS);

  return {
    cluster: view.name,
    id: frontendClass.id,
    request,
    elements: shown.map(({ component, position, rule }) => ({
      ...describe(component),
      position,
      rule,
      matcher: JSON.stringify(component.object.displayRules[rule]),
      loading: mayRead(
        view.entityOf('MicroFrontend', component.microFrontendId ?? ''),
      )
        ? view.loadingOf(component.microFrontendId)
        : view.bareLoadingOf(component.microFrontendId),
    })),
    excluded: [0, 1, 2, 3]
      .flatMap(rank => ranked.get(rank) ?? [])
      .slice(offset, offset + limit)
      .map(describeAbsent),
    totalExcluded: excluded.length,
    hidden: {
      elements: selection.elements.length - shown.length,
      excluded: selection.excluded.length - excluded.length,
    },
    knownAreas: suggest([ROOT_AREA, ...inClass.flatMap(areasOf)]),
    knownRoles: suggest(inClass.flatMap(rolesOf)),
  };
}
