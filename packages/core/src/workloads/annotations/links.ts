import {
  ANNOTATION_FORM,
  isKind,
  type ObjectRef,
  type Problem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { withoutUndefined } from '../../kubernetes';
import {
  isOfWorkload,
  type Claim,
  type Declaration,
  type Traits,
} from '../model';
import { parseName } from '../names';
import type { WorkloadSettings } from '../settings';
import { quote, type AnnotationReader } from './AnnotationReader';
import { ENTITY_KEYS } from './farm';
import * as formats from './formats';
import { readTeraSky } from './terasky';

/** The entity that an object asks for, if any, and what that way of asking adds to its claim. */
export interface Link extends Partial<
  Pick<Claim, 'entityRef' | 'linkedBy' | 'generatedSystem' | 'namedBy'>
> {
  /** The object's own annotations win over these. */
  traits?: Traits;
  inheritedOwner?: string;
  defaults?: Partial<Claim['defaults']>;
}

/** A workload or an instance that names no component. */
interface Subject {
  object: ObjectRef;
  declaration: Declaration;
  settings: WorkloadSettings;
  /** Takes what is wrong with a name. */
  problems: Problem[];
}

/** Makes an entity name from an object's name or label. */
function nameFrom(
  raw: string,
  object: ObjectRef,
  { settings, problems }: Subject,
) {
  const { value, corrected } = parseName(raw);
  if (corrected) {
    problems.push({
      type: value ? 'corrected' : 'rejected',
      object,
      message: `${quote(raw)} is not a valid entity name${value ? `, so the component is named ${quote(value)}` : ''}.`,
      fix: `Set ${settings.annotationPrefix}/component to ${formats.slug.expected}.`,
    });
  }
  return value;
}

/** `postgresql-instance`, for `PostgreSQLInstance` or `XPostgreSQLInstance`. */
function resourceTypeOf(kind: string): string {
  return kind
    .replace(/^X(?=[A-Z][a-z])/, '')
    .replace(/SQL/g, 'sql')
    .replace(/(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, '-')
    .toLowerCase()
    .slice(0, 63);
}

export function teraSkyLink(
  subject: Subject,
  reader: AnnotationReader,
  inheritedOwner: string | undefined,
): Link {
  const { object, declaration, settings } = subject;
  const { instance } = declaration;
  const { traits, system, ...named } = readTeraSky(
    reader,
    object,
    isOfWorkload(declaration) ? undefined : instance,
  );
  const { kind = 'component', type } = instance?.terasky ?? {};
  const name = named.name ?? nameFrom(object.name, object, subject);
  return {
    entityRef: name && `${kind}:${named.namespace}/${name}`,
    linkedBy: 'terasky',
    generatedSystem: system,
    traits: withoutUndefined(traits),
    inheritedOwner,
    defaults: {
      owner: settings.terasky.defaultOwner,
      system: system?.ref,
      ...(type && { type }),
      ...(kind === 'resource' && { lifecycle: 'production' }),
      description: `${object.kind} ${object.name} from ${object.cluster}`,
    },
  };
}

/** An instance goes with its workloads, or else can be a Resource. */
export function instanceLink(
  subject: Subject,
  farm: AnnotationReader,
  isAdopted: boolean,
): Link {
  const { object, declaration } = subject;
  const { goesWith } = declaration.instance!;
  if (goesWith) {
    const { entityRef, linkedBy, owner, defaultOwner } = goesWith;
    // A cluster-scoped instance has no Namespace to give it a team.
    const hasOwnDefault = object.namespace && linkedBy !== 'terasky';
    return {
      entityRef,
      linkedBy,
      namedBy: linkedBy === 'adoption' ? 'instance' : 'made',
      inheritedOwner: object.namespace ? undefined : owner,
      defaults: hasOwnDefault ? undefined : { owner: defaultOwner },
    };
  }
  const isDescribed =
    ENTITY_KEYS.some(key => farm.has(key)) ||
    Object.hasOwn(declaration.annotations, ANNOTATION_FORM);
  if (!isAdopted && !isDescribed) return {};
  const name = nameFrom(object.name, object, subject);
  return {
    entityRef: name && `resource:default/${name}`,
    // Nobody chose the name, so it is settled as an adopted one is.
    linkedBy: 'adoption',
    namedBy: 'instance',
    defaults: { type: resourceTypeOf(object.kind) },
  };
}

export function adoptedLink(subject: Subject): Link {
  const { object } = subject;
  if (isKind(object, 'Service')) return {};
  const { madeBy, instance, labels } = subject.declaration;
  const namer = madeBy?.object ?? (instance && object);
  // Unless an instance gives it, `adoptNamespace` replaces this with the name of the workload's service.
  const wanted =
    namer?.name ?? (labels['app.kubernetes.io/name'] || object.name);
  const name = nameFrom(wanted, namer ?? object, subject);
  return {
    entityRef: name && `component:default/${name}`,
    linkedBy: 'adoption',
    namedBy: namer && 'instance',
  };
}
