import {
  isKind,
  type ObjectRef,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { withGroup, withoutUndefined } from '../../kubernetes';
import type { Claim, Declaration } from '../model';
import { parseName, parseOwner } from '../names';
import type { WorkloadSettings } from '../settings';
import { AnnotationReader, quote } from './AnnotationReader';
import { isIgnored, WORKLOAD_KEYS } from './farm';
import * as formats from './formats';
import { readDelivery } from './readDelivery';
import type { Inheritance } from './readNamespace';
import { readOwnTraits } from './readOwnTraits';
import {
  matchLabelsOf,
  readStockAnnotations,
  trackingApplication,
} from './stock';
import { isIngested, optsOut, readTeraSky } from './terasky';

/** What one workload says by itself, with what it inherits. */
export interface WorkloadReading {
  claim?: Claim;
  /** Whether adoption may attach it to a workload that it selects or serves. */
  mayFollow: boolean;
  /** Set when it, or what delivers it, says `ignore`. */
  ignored?: true;
  /** Its own owner, else its Namespace's. */
  owner?: string;
  environment?: string;
  problems: Problem[];
}

/** A workload, with what its annotations say. */
export interface IndexedWorkload extends WorkloadReading {
  object: ObjectRef;
  declaration: Declaration;
}

/** Makes an entity name from an object's name or label. */
function nameFrom(
  raw: string,
  object: ObjectRef,
  prefix: string,
  problems: Problem[],
) {
  const { value, corrected } = parseName(raw);
  if (corrected) {
    problems.push({
      type: value ? 'corrected' : 'rejected',
      object,
      message: `${quote(raw)} is not a valid entity name${value ? `, so the component is named ${quote(value)}` : ''}.`,
      fix: `Set ${prefix}/component to ${formats.slug.expected}.`,
    });
  }
  return value;
}

/** The keys that describe an entity. */
const ENTITY_KEYS = WORKLOAD_KEYS.filter(
  key => key !== 'environment' && key !== 'ignore',
);

function explainMissingComponent(
  farm: AnnotationReader,
  declaration: Declaration,
): void {
  const fix = `Set ${farm.prefix}/component under the workload's own metadata.annotations.`;
  if (farm.has('component')) {
    if (farm.problems.length === 0)
      farm.reject('component', 'The value is blank.', fix);
  } else if (declaration.misplacedKey) {
    const place =
      declaration.misplacedKey === 'label'
        ? 'as a label'
        : 'on the pod template';
    farm.reject('component', `It has no effect ${place}.`, fix);
  } else {
    const key = ENTITY_KEYS.find(it => farm.has(it));
    const message = 'The workload names no component, so it makes no entity.';
    if (key) farm.reject(key, message, fix);
  }
}

/** The defined values of several readings. The earlier ones win. */
const merged = <T extends object>(readings: T[]): T =>
  Object.assign({}, ...readings.map(withoutUndefined).reverse());

function readOwn(
  object: ObjectRef,
  declaration: Declaration,
  inheritance: Inheritance,
  settings: WorkloadSettings,
): WorkloadReading {
  const { annotationPrefix: prefix, adoption } = settings;
  const { delivery, problems } = readDelivery(declaration, object);
  const holders = [{ ...declaration, object }, ...(delivery ? [delivery] : [])];
  const readers = holders.map(
    it => new AnnotationReader(it.annotations, prefix, it.object),
  );
  const [farm] = readers;
  const terasky = settings.terasky.enabled
    ? new AnnotationReader(
        merged(holders.map(it => it.annotations)),
        settings.terasky.annotationPrefix,
        object,
      )
    : undefined;

  const naming = readers.find(it => it.has('component'));
  const namedRef = naming?.value('component', formats.refTo('component'));
  if (naming && !namedRef) explainMissingComponent(naming, declaration);
  if (terasky?.prefix !== prefix)
    for (const reader of readers) reader.rejectUnknownKeys(WORKLOAD_KEYS);

  const ignored = readers.map(isIgnored).find(it => it !== undefined);
  const mayBeAdopted =
    !ignored &&
    !naming &&
    !inheritance.ignored &&
    !(terasky && optsOut(terasky));
  const mayFollow = mayBeAdopted && inheritance.isAdopted;
  const isTeraSky =
    mayBeAdopted && terasky && isIngested(terasky, object, settings);

  const labelKeys =
    inheritance.isAdopted && !isTeraSky ? adoption.labels : undefined;
  const read = readOwnTraits(
    readers,
    declaration,
    delivery,
    inheritance,
    labelKeys,
  );
  const { origins } = read;
  let { own } = read;
  const inherited = { ...inheritance.traits };
  const [environment = inheritance.environment] = readers.flatMap(
    it => it.value('environment', formats.slug) ?? [],
  );
  const defaults: Claim['defaults'] = {
    owner:
      settings.defaultOwner ??
      parseOwner(object.namespace).value ??
      'group:default/unknown',
  };
  let link:
    Pick<Claim, 'entityRef' | 'linkedBy' | 'generatedSystem'> | undefined;

  if (namedRef && !ignored) {
    const ref = inheritance.isAdopted && (own.system ?? inherited.system);
    const generatedSystem = ref ? { ref } : undefined;
    link = { entityRef: namedRef, linkedBy: 'annotation', generatedSystem };
    if (naming !== farm) origins.component = { on: 'delivery' };
  } else if (isTeraSky) {
    const { traits, system, ...named } = readTeraSky(terasky, object);
    const name = named.name ?? nameFrom(object.name, object, prefix, problems);
    own = { ...withoutUndefined(traits), ...own };
    inherited.owner ??= inheritance.teraskyOwner;
    defaults.owner = settings.terasky.defaultOwner;
    defaults.system = system?.ref;
    defaults.description = `${object.kind} ${object.name} from ${object.cluster}`;
    if (name) {
      const entityRef = `component:${named.namespace}/${name}`;
      link = { entityRef, linkedBy: 'terasky', generatedSystem: system };
    }
  } else if (mayFollow && !isKind(object, 'Service')) {
    // `adoptNamespace` replaces this with the name of the workload's service.
    const wanted = declaration.labels['app.kubernetes.io/name'] || object.name;
    const name = nameFrom(wanted, object, prefix, problems);
    if (name)
      link = { entityRef: `component:default/${name}`, linkedBy: 'adoption' };
  }
  // An adopted Service goes with the workload that it selects.
  if (!link && !ignored && !naming && !(mayFollow && !declaration.misplacedKey))
    explainMissingComponent(farm, declaration);

  const stock = link
    ? holders.map(it => readStockAnnotations(it, it.object))
    : [];
  const allProblems = [
    ...readers.flatMap(it => it.problems),
    ...(terasky?.problems ?? []),
    ...problems,
    ...stock.flatMap(it => it.problems),
  ];
  const places = Object.values(origins).map(it => it.on);
  return {
    mayFollow,
    ignored: ignored || undefined,
    owner: own.owner ?? inherited.owner,
    environment,
    problems: allProblems,
    // A literal without a spread takes less memory, and there is one for each workload.
    claim: link && {
      entityRef: link.entityRef,
      linkedBy: link.linkedBy,
      generatedSystem: link.generatedSystem,
      object,
      createdAt: declaration.createdAt,
      environment,
      own: {
        ...own,
        annotations: {
          ...own.annotations,
          ...merged(stock.map(it => it.annotations)),
        },
      },
      inherited,
      origins: places.length > 0 ? origins : undefined,
      deliveredBy: places.includes('delivery') ? delivery?.object : undefined,
      defaults,
      matchLabels: matchLabelsOf(declaration),
      argoApplication: trackingApplication(
        declaration,
        withGroup(object, settings),
      ),
      problems: [...allProblems, ...inheritance.problems],
    },
  };
}

export function readWorkload(
  object: ObjectRef,
  declaration: Declaration,
  inheritance: Inheritance,
  settings: WorkloadSettings,
): WorkloadReading {
  const reading = readOwn(object, declaration, inheritance, settings);
  if (!declaration.primaryOf) return reading;
  // A primary's annotations are a copy of its target's, which may be old or gone.
  const { owner, environment } = reading;
  return { mayFollow: false, owner, environment, problems: [] };
}
