import type { SingleTraits, Traits } from '../model';
import type { AnnotationReader } from './AnnotationReader';
import * as formats from './formats';

export const WORKLOAD_KEYS = [
  'component',
  'owner',
  'environment',
  'catalog-url',
  'title',
  'description',
  'type',
  'lifecycle',
  'system',
  'subcomponent-of',
  'tags',
  'links',
  'depends-on',
  'provides-apis',
  'consumes-apis',
  'shared-with',
  'ignore',
] as const;

/** The keys that describe an entity. */
export const ENTITY_KEYS = WORKLOAD_KEYS.filter(
  key => key !== 'environment' && key !== 'ignore',
);

export const NAMESPACE_KEYS = [
  'owner',
  'system',
  'environment',
  'ignore',
] as const;

/** The keys that mean the same under either prefix. */
export function readSharedTraits(reader: AnnotationReader): Traits {
  return {
    ...readInheritable(reader),
    title: reader.value('title', formats.line(200)),
    description: reader.value('description', formats.description),
    lifecycle: reader.value('lifecycle', formats.keyword),
    subcomponentOf: reader.value('subcomponent-of', formats.refTo('component')),
    links: reader.list('links', formats.link, formats.splitLinks),
    dependsOn: reader.list('depends-on', formats.dependency),
    providesApis: reader.list('provides-apis', formats.refTo('api')),
    consumesApis: reader.list('consumes-apis', formats.refTo('api')),
  };
}

export function readInheritable(reader: AnnotationReader): SingleTraits {
  return {
    owner: reader.value('owner', formats.owner),
    system: reader.value('system', formats.refTo('system')),
  };
}

export function readTraits(reader: AnnotationReader): Traits {
  return {
    ...readSharedTraits(reader),
    type: reader.value('type', formats.keyword),
    catalogUrl: reader.value('catalog-url', formats.url)?.replace(/#.*/, ''),
    tags: reader.list('tags', formats.tag),
    sharedWith: reader.list('shared-with', formats.owner),
  };
}

const TRUTH = new Map([
  ['true', true],
  ['yes', true],
  ['false', false],
  ['no', false],
]);

/** Nothing, if the annotation says neither. */
export function isIgnored(reader: AnnotationReader): boolean | undefined {
  return reader.value('ignore', {
    parse: raw => ({ value: TRUTH.get(raw.toLowerCase()) }),
    expected: '"true" or "false"',
  });
}
