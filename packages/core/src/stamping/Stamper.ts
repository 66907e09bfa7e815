import type { Entity } from '@backstage/catalog-model';
import {
  BUILT_IN_WORKLOAD_KINDS,
  groupOf,
  isFields,
  stringMapAt,
  valueAt,
  withMetadata,
  type Fields,
  type StringMap,
} from '../kubernetes';
import {
  AnnotationReader,
  annotationsIn,
} from '../workloads/annotations/AnnotationReader';
import { isIgnored } from '../workloads/annotations/farm';
import {
  ComponentMatcher,
  componentRef,
  componentsOf,
  type Component,
} from './ComponentMatcher';

const LINK = 'link.argocd.argoproj.io/backstage';
const HOOKS = ['helm.sh/hook', 'argocd.argoproj.io/hook'];

export interface StampSettings {
  annotationPrefix: string;
  /** More kinds to stamp. The core group is the empty string. */
  extraKinds: { kind: string; group: string }[];
  /** The component of every workload that names none, instead of matching. */
  component?: string;
  environment?: string;
  catalogUrl?: string;
  backstageUrl?: string;
}

export interface Stamped {
  object: Fields;
  /** Why a workload was left as it was. */
  warning?: string;
  /** Whether it belongs to one of the file's components. */
  isMatched?: boolean;
}

const shortName = ({ name, namespace }: Component) =>
  namespace === 'default' ? name : `${namespace}/${name}`;

function listOf(components: Component[]): string {
  const names = components.slice(0, 10).map(shortName);
  return names.join(', ') + (components.length > names.length ? ', …' : '');
}

function isOneOf(
  kinds: readonly { kind: string; group: string }[],
  object: Fields,
): boolean {
  const group = groupOf(object);
  return kinds.some(item => item.kind === object.kind && item.group === group);
}

/**
 * Writes what a catalog-info file says onto workloads. It only ever adds keys
 * to an object's own `metadata.annotations`, so no pod restarts.
 */
export class Stamper {
  readonly #components: Map<string, Component>;
  readonly #matcher: ComponentMatcher;

  /** Throws if a Component is not valid, or the chosen one is not among them. */
  constructor(
    entities: Entity[],
    private readonly settings: StampSettings,
  ) {
    const all = componentsOf(entities);
    // Of two with one name, the catalog keeps the last.
    this.#components = new Map(all.map(item => [item.ref, item]));
    const chosen = this.#find(settings.component);
    if (settings.component && !chosen)
      throw new Error(
        `there is no Component ${JSON.stringify(settings.component)}; the file has ${listOf(all) || 'none'}`,
      );
    this.#matcher = new ComponentMatcher(
      chosen ? [chosen] : [...this.#components.values()],
    );
  }

  get hasComponents(): boolean {
    return this.#components.size > 0;
  }

  /** Whether the catalog needs a file to know the workload's component or owner. */
  needsFile(object: Fields): boolean {
    const explicit = this.#annotationsOf(object);
    if (!explicit) return false;
    const isOwned = explicit.has('owner') || explicit.has('catalog-url');
    return !(explicit.has('component') && isOwned);
  }

  stamp(object: Fields): Stamped {
    const prefix = this.settings.annotationPrefix;
    const explicit = this.#annotationsOf(object);
    const { metadata } = object;
    if (!explicit || !isFields(metadata)) return { object };

    const own = stringMapAt(metadata, 'annotations');
    const namesComponent = explicit.has('component');
    const matches = namesComponent ? [] : this.#matcher.match(object);
    if (!namesComponent && matches.length !== 1) {
      const candidates =
        matches.length > 0 ? matches : [...this.#components.values()];
      return {
        object,
        warning: `it matches ${matches.length > 0 ? 'more than one' : 'none'} of the components (${listOf(candidates)}). Set ${prefix}/component on it.`,
      };
    }

    const component = matches[0] ?? this.#find(explicit.raw('component'));
    const added: StringMap = {};
    // A workload whose component is not in this file gets only the environment.
    const values = {
      component: component && shortName(component),
      owner: component?.owner,
      environment: this.settings.environment,
      'catalog-url': component && this.settings.catalogUrl,
    };
    for (const [name, value] of Object.entries(values)) {
      if (value && !explicit.has(name)) added[`${prefix}/${name}`] = value;
    }
    const link = component && this.#linkTo(component);
    if (link && !Object.keys(own).some(key => key.toLowerCase() === LINK))
      added[LINK] = link;
    const isMatched = component !== undefined;
    if (Object.keys(added).length === 0) return { object, isMatched };

    const existing = valueAt(metadata, 'annotations');
    const annotations = { ...(isFields(existing) && existing), ...added };
    return { object: withMetadata(object, { annotations }), isMatched };
  }

  /** The object's own annotations, or undefined if it must not be stamped. */
  #annotationsOf(object: Fields): AnnotationReader | undefined {
    const { annotationPrefix, extraKinds } = this.settings;
    const isExtra = isOneOf(extraKinds, object);
    if (!isExtra && !isOneOf(BUILT_IN_WORKLOAD_KINDS, object)) return undefined;
    const own = stringMapAt(object, 'metadata', 'annotations');
    const explicit = annotationsIn(object, annotationPrefix);
    // A Service only fronts a workload, and a hook is gone or made anew at each sync.
    const needsOptIn =
      (object.kind === 'Service' && !isExtra) || HOOKS.some(key => key in own);
    const isSkipped =
      isIgnored(explicit) || (needsOptIn && !explicit.has('component'));
    return isSkipped ? undefined : explicit;
  }

  #find(name: string | undefined): Component | undefined {
    return this.#components.get(componentRef(name ?? '') ?? '');
  }

  #linkTo({ namespace, name }: Component): string | undefined {
    const base = this.settings.backstageUrl?.replace(/\/+$/, '');
    return base && `Backstage|${base}/catalog/${namespace}/component/${name}`;
  }
}
