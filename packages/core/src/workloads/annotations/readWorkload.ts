import {
  isKind,
  type ObjectRef,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { withGroup, withoutUndefined } from '../../kubernetes';
import type { Claim, Declaration, Traits } from '../model';
import { matchesPattern, parseName, parseOwner } from '../names';
import type { WorkloadSettings } from '../settings';
import { AnnotationReader, quote } from './AnnotationReader';
import { isIgnored, readTraits, WORKLOAD_KEYS } from './farm';
import * as formats from './formats';
import type { Inheritance } from './readNamespace';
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
  /** Its own owner, else its Namespace's. */
  owner?: string;
  environment?: string;
  problems: Problem[];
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

export function readWorkload(
  object: ObjectRef,
  declaration: Declaration,
  inheritance: Inheritance,
  settings: WorkloadSettings,
): WorkloadReading {
  const { annotationPrefix: prefix, adoption } = settings;
  const under = (it: string) =>
    new AnnotationReader(declaration.annotations, it, object);
  const farm = under(prefix);
  const terasky = settings.terasky.enabled
    ? under(settings.terasky.annotationPrefix)
    : undefined;

  const namedRef = farm.value('component', formats.refTo('component'));
  const namesComponent = farm.has('component');
  if (namesComponent && !namedRef) explainMissingComponent(farm, declaration);
  if (terasky?.prefix !== prefix) farm.rejectUnknownKeys(WORKLOAD_KEYS);

  const ignored = isIgnored(farm);
  const mayBeAdopted =
    !ignored &&
    !namesComponent &&
    !inheritance.ignored &&
    !(terasky && optsOut(terasky));
  const mayFollow =
    mayBeAdopted &&
    adoption.enabled &&
    !matchesPattern(adoption.excludedNamespaces, object.namespace);

  let own: Traits = withoutUndefined(readTraits(farm));
  const inherited = withoutUndefined(inheritance.traits);
  const environment =
    farm.value('environment', formats.slug) ?? inheritance.environment;
  const defaults: Claim['defaults'] = {
    owner:
      settings.defaultOwner ??
      parseOwner(object.namespace).value ??
      'group:default/unknown',
  };
  const problems: Problem[] = [];
  let link:
    Pick<Claim, 'entityRef' | 'linkedBy' | 'generatedSystem'> | undefined;

  if (namedRef && !ignored) {
    link = { entityRef: namedRef, linkedBy: 'annotation' };
  } else if (mayBeAdopted && terasky && isIngested(terasky, object, settings)) {
    const read = readTeraSky(terasky, object);
    const name = read.name ?? nameFrom(object.name, object, prefix, problems);
    own = { ...withoutUndefined(read.traits), ...own };
    inherited.owner ??= inheritance.teraskyOwner;
    defaults.owner = settings.terasky.defaultOwner;
    defaults.system = read.system?.ref;
    defaults.description = `${object.kind} ${object.name} from ${object.cluster}`;
    if (name) {
      const entityRef = `component:${read.namespace}/${name}`;
      link = { entityRef, linkedBy: 'terasky', generatedSystem: read.system };
    }
  } else if (mayFollow && !isKind(object, 'Service')) {
    const wanted = declaration.labels['app.kubernetes.io/name'] || object.name;
    const name = nameFrom(wanted, object, prefix, problems);
    if (name)
      link = { entityRef: `component:default/${name}`, linkedBy: 'adoption' };
  }
  // An adopted Service goes with the workload that it selects.
  if (
    !link &&
    !ignored &&
    !namesComponent &&
    !(mayFollow && !declaration.misplacedKey)
  )
    explainMissingComponent(farm, declaration);

  const stock = link && readStockAnnotations(declaration, object);
  const allProblems = [
    ...farm.problems,
    ...(terasky?.problems ?? []),
    ...problems,
    ...(stock?.problems ?? []),
  ];
  return {
    mayFollow,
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
        annotations: { ...own.annotations, ...stock?.annotations },
      },
      inherited,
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
