import type {
  ObjectRef,
  Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { withGroup, withoutUndefined } from '../../kubernetes';
import { isOfWorkload, type Claim, type Declaration } from '../model';
import { parseOwner } from '../names';
import type { WorkloadSettings } from '../settings';
import { AnnotationReader } from './AnnotationReader';
import { ENTITY_KEYS, isIgnored, WORKLOAD_KEYS } from './farm';
import * as formats from './formats';
import { adoptedLink, instanceLink, teraSkyLink, type Link } from './links';
import { readDelivery } from './readDelivery';
import type { Inheritance } from './readNamespace';
import { readOwnTraits } from './readOwnTraits';
import {
  matchLabelsOf,
  readStockAnnotations,
  trackingApplication,
} from './stock';
import { isIngested, optsOut } from './terasky';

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
  } else if (!declaration.madeBy) {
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
  const { madeBy, instance } = declaration;
  const isWorkload = isOfWorkload(declaration);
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
  const namedRef = naming
    ? naming.value('component', formats.refTo('component'))
    : madeBy?.entityRef;
  if (naming && !namedRef) explainMissingComponent(naming, declaration);
  if (terasky?.prefix !== prefix)
    for (const reader of readers) reader.rejectUnknownKeys(WORKLOAD_KEYS);

  const ignored =
    readers.map(isIgnored).find(it => it !== undefined) ?? madeBy?.ignored;
  const isOptedOut = terasky && optsOut(terasky);
  const mayBeAdopted =
    !ignored && !naming && !namedRef && !inheritance.ignored && !isOptedOut;
  const mayFollow = mayBeAdopted && inheritance.isAdopted;
  const isTeraSky =
    mayBeAdopted &&
    terasky &&
    (isWorkload || instance?.terasky !== undefined) &&
    isIngested(terasky, object, settings);
  // TeraSky makes an entity of each nested instance.
  if (!isWorkload && instance?.partOf && !isTeraSky)
    return { mayFollow: false, problems: [] };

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
  const inherited = { ...inheritance.traits };
  const [environment = madeBy?.environment ?? inheritance.environment] =
    readers.flatMap(it => it.value('environment', formats.slug) ?? []);
  const defaults: Claim['defaults'] = {
    owner:
      settings.defaultOwner ??
      madeBy?.defaultOwner ??
      parseOwner(object.namespace).value ??
      'group:default/unknown',
  };
  const systemRef =
    inheritance.isAdopted && (read.own.system ?? inherited.system);
  const generatedSystem = systemRef ? { ref: systemRef } : undefined;
  const subject = { object, declaration, settings, problems };
  let link: Link = {};
  if (namedRef && !ignored) {
    link = { entityRef: namedRef, linkedBy: 'annotation', generatedSystem };
    if (naming !== farm) origins.component = { on: 'delivery' };
  } else if (isTeraSky) {
    link = teraSkyLink(
      subject,
      terasky,
      inherited.owner ?? inheritance.teraskyOwner,
    );
  } else if (isWorkload) {
    if (mayFollow) link = adoptedLink(subject);
  } else if (!ignored && !naming && !isOptedOut) {
    link = { ...instanceLink(subject, farm, mayFollow), generatedSystem };
  }
  const { entityRef, linkedBy } = link;
  const own = link.traits ? { ...link.traits, ...read.own } : read.own;
  if (link.inheritedOwner) inherited.owner = link.inheritedOwner;
  Object.assign(defaults, link.defaults);
  // An adopted Service goes with the workload that it selects.
  if (
    !entityRef &&
    !ignored &&
    !naming &&
    !(mayFollow && !declaration.misplacedKey) &&
    !(instance && isOptedOut)
  )
    explainMissingComponent(farm, declaration);

  const stock = entityRef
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
    mayFollow: mayFollow && isWorkload,
    ignored: ignored || undefined,
    owner: own.owner ?? inherited.owner,
    environment,
    problems: allProblems,
    // A literal without a spread takes less memory, and there is one for each workload.
    claim: !entityRef
      ? undefined
      : {
          entityRef,
          linkedBy: linkedBy!,
          generatedSystem: link.generatedSystem,
          namedBy: link.namedBy,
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
          deliveredBy: places.includes('delivery')
            ? (madeBy ?? delivery)?.object
            : undefined,
          defaults,
          matchLabels: isWorkload ? matchLabelsOf(declaration) : {},
          argoApplication: trackingApplication(
            declaration,
            withGroup(object, settings),
          ),
          instance:
            instance && !(isWorkload && instance.partOf)
              ? {
                  group: instance.group,
                  isWorkload: instance.isWorkload,
                }
              : undefined,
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
