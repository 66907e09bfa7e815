import { getOrCreate } from '../../collections/getOrCreate';
import { sortedSet } from '../../collections';
import { kindId, qualifiedKind } from '../../kubernetes';
import { AnnotationReader } from '../../workloads/annotations/AnnotationReader';
import { isIgnored } from '../../workloads/annotations/farm';
import { optsOut } from '../../workloads/annotations/terasky';
import { operatorId } from '../attribution/identity';
import { matchesGroup } from '../settings';
import type { DefinitionSettings, KnownDefinition, KnownKind } from './model';

type Declared = Pick<KnownDefinition, 'object' | 'kinds' | 'annotations'>;

/** An API that definitions amount to. */
export interface DefinedApi {
  /** The ref that it asks for. */
  ref: string;
  /** Never empty. The preferred cluster's comes first. */
  copies: KnownDefinition[];
  /** Set in the TeraSky mode, in which each version is an API. */
  version?: string;
}

export const readerOf = ({ annotations, object }: Declared, prefix: string) =>
  new AnnotationReader(annotations, prefix, object);

/** Right for most kinds. It names the API of a definition that has made no CRD. */
function likelyPlural(kind: string): string {
  const singular = kind.toLowerCase();
  if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
  return /(s|x|z|ch|sh)$/.test(singular) ? `${singular}es` : `${singular}s`;
}

export const crdNameOf = ({ group, kind, plural }: KnownKind) =>
  kindId({ group, plural: plural ?? likelyPlural(kind) });

/** The names of an API's CRDs, in any cluster. */
export const crdNamesOf = ({ copies }: DefinedApi) =>
  sortedSet(copies.flatMap(it => it.kinds.map(crdNameOf)));

/**
 * The ref that a definition's API asks for. Nothing if it makes none.
 *
 * @param version - It counts only in the TeraSky mode. Default: the stored one.
 */
export function definitionApiRef(
  definition: Declared,
  { operators, workloads: { annotationPrefix, terasky } }: DefinitionSettings,
  version?: string,
): string | undefined {
  const { kinds } = definition;
  const isLeftOut =
    kinds.length === 0 ||
    matchesGroup(operators.excludedGroups, kinds[0].group) ||
    isIgnored(readerOf(definition, annotationPrefix)) ||
    (terasky.enabled &&
      optsOut(readerOf(definition, terasky.annotationPrefix)));
  if (isLeftOut) return undefined;
  // A claim can be added later, so the composite gives the name that lasts.
  if (!terasky.enabled)
    return `api:${operators.catalogNamespace}/${operatorId(crdNameOf(kinds.at(-1)!))}`;
  const [{ kind, group, versions }] = kinds;
  const name = `${kind}-${group}--${version ?? versions[0]}`;
  return `api:default/${operatorId(name)}`;
}

/** The names of the CRDs that definitions have made, also those that give no API. Such a CRD must not come in by itself. */
export function definedCrds(
  definitions: KnownDefinition[],
  crds: (Pick<KnownKind, 'group' | 'kind'> & { name: string })[],
): Set<string> {
  const kinds = new Set(definitions.flatMap(it => it.kinds.map(qualifiedKind)));
  return new Set(
    crds.filter(it => kinds.has(qualifiedKind(it))).map(it => it.name),
  );
}

/** The ref that an API asked for while its plural was a guess. */
export function guessedRefOf(
  { copies: [definition], version }: DefinedApi,
  settings: DefinitionSettings,
): string | undefined {
  const kinds = definition.kinds.map(it => ({ ...it, plural: undefined }));
  return definitionApiRef({ ...definition, kinds }, settings, version);
}

/** A definition that has made no CRD in one cluster takes the plural from another's. */
function withPlurals(all: KnownDefinition[]): KnownDefinition[] {
  const plurals = new Map(
    all
      .flatMap(it => it.kinds.filter(({ plural }) => plural))
      .map(it => [qualifiedKind(it), it.plural]),
  );
  return all.map(definition => ({
    ...definition,
    kinds: definition.kinds.map(it => ({
      ...it,
      plural: it.plural ?? plurals.get(qualifiedKind(it)),
    })),
  }));
}

/** @param definitions - Of all clusters, the preferred first. */
export function definedApis(
  definitions: KnownDefinition[],
  settings: DefinitionSettings,
): DefinedApi[] {
  const apis = new Map<string, DefinedApi>();
  for (const definition of withPlurals(definitions)) {
    if (definition.awaitsCrd) continue;
    const versions = settings.workloads.terasky.enabled
      ? (definition.kinds[0]?.versions ?? [])
      : [undefined];
    for (const version of versions) {
      const ref = definitionApiRef(definition, settings, version);
      if (!ref) continue;
      const api = getOrCreate(apis, ref, () => ({ ref, version, copies: [] }));
      api.copies.push(definition);
    }
  }
  return [...apis.values()];
}
