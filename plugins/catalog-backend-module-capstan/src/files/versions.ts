import {
  ANNOTATION_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import { isSameJson, type CatalogFile } from '@capstan-gitops/core';
import type { FileContents } from './CatalogFileReader';
import { confineDocumentation, type FileRules } from './FileRules';
import { shownUrl, type FileFailure } from './FileFailure';
import { placeholdersIn } from './placeholders';
import { storageFault } from './storageFault';
import { unquotedRefusal } from './unquotedRefusal';

/** A row of `capstan_files`. Rows that earlier releases wrote lack these fields. */
export interface StoredFile extends CatalogFile {
  /** By entity ref: the other files that the entity came through or pulled in. */
  sources?: Record<string, string[]>;
  /** The entity refs that the latest read found, whether or not they could be used. */
  named?: string[];
  /** The failure as it is shown to a component that the file does not define. */
  outsiderMessage?: string;
  /** When the last component stopped using the file, in milliseconds since 1970. */
  unusedSince?: number;
}

export const NO_FILE: StoredFile = {
  entities: [],
  withdrawn: [],
  invalid: [],
  sources: {},
};

const LOCATION = { apiVersion: '', kind: 'Location', metadata: { name: '' } };

export const heldBy = (file: CatalogFile) => [
  ...file.withdrawn,
  ...file.entities,
];

const fileOf = (entity: Entity) =>
  entity.metadata.annotations?.[ANNOTATION_LOCATION]?.replace(/^url:/, '');

function keeping(file: StoredFile, keep: (entity: Entity) => Entity[]) {
  const entities = file.entities.flatMap(keep);
  return { ...file, entities, withdrawn: file.withdrawn.flatMap(keep) };
}

/** The part of a stored version that the present rules allow, if any. */
export function confined(
  file: StoredFile,
  root: string,
  rules: FileRules,
): StoredFile | undefined {
  if (rules.refusalOf(root, root)) return undefined;
  const isAllowed = (entity: Entity) => {
    const own = fileOf(entity) ?? root;
    const urls = [
      own,
      ...(file.sources?.[stringifyEntityRef(entity)] ?? []),
      // Earlier releases stored placeholders, and left them to the catalog.
      ...placeholdersIn(entity).map(
        ({ target }) =>
          typeof target === 'string' && rules.resolve(target, own),
      ),
    ];
    return (
      urls.every(url => url && !rules.refusalOf(url, root)) &&
      (own === root || rules.catalogAllows(LOCATION, root)) &&
      rules.catalogAllows(entity, root) &&
      !rules.barsKindOf(entity)
    );
  };
  const kept = keeping(file, entity =>
    isAllowed(entity) ? [confineDocumentation(entity, root, rules).entity] : [],
  );
  const count = heldBy(kept).length;
  // The messages of earlier releases may quote the file.
  if (!file.sources) Object.assign(kept, { invalid: [], failure: undefined });
  const isWhole = file.sources && count === heldBy(file).length;
  return count > 0 || isWhole ? kept : undefined;
}

/** Drops what an earlier release left for the catalog to parse, which the catalog could quote or follow. */
export function withoutUnparsed(file: StoredFile): StoredFile {
  return keeping(file, entity =>
    placeholdersIn(entity).every(({ name }) => name === 'text') ? [entity] : [],
  );
}

export function withFailure(
  file: StoredFile,
  root: string,
  { subject, fault, message, fix }: FileFailure,
): StoredFile {
  return {
    ...file,
    sources: file.sources ?? {},
    failure: { message, fix },
    outsiderMessage:
      subject === shownUrl(root)
        ? undefined
        : `Something in ${shownUrl(root)} ${fault}.`,
  };
}

/** Anyone can point at any file, so only the components that a file defines see what is in it. */
export function asShownTo(file: StoredFile, names: string[]): CatalogFile {
  const defined = [
    ...(file.named ?? []),
    ...heldBy(file).map(stringifyEntityRef),
  ];
  if (names.some(name => defined.includes(name))) return file;
  const failure = file.failure && {
    ...file.failure,
    message: file.outsiderMessage ?? file.failure.message,
  };
  return { entities: [], withdrawn: [], invalid: [], failure };
}

/** What was read, with the last good version of whatever in it cannot be used. */
export async function nextVersion(
  root: string,
  previous: StoredFile,
  { entities: read, refusal, unread, failed }: FileContents,
  users: ReadonlySet<string>,
  validate: (entity: Entity) => Promise<string | undefined>,
): Promise<StoredFile> {
  const named = [...read.keys()];
  if (refusal) return withFailure({ ...previous, named }, root, refusal);

  const faultOf = async (entity: Entity) => {
    const fault = storageFault(entity);
    const reason = fault ? undefined : await validate(entity);
    return reason ? unquotedRefusal(reason, entity) : fault;
  };
  const lastGood = new Map(
    heldBy(previous).map(entity => [stringifyEntityRef(entity), entity]),
  );
  const file: CatalogFile = { entities: [], withdrawn: [], invalid: [] };
  const fresh = new Map<Entity, string[]>();
  for (const [entityRef, { entity, sources, place, fault }] of read) {
    const known = lastGood.get(entityRef);
    lastGood.delete(entityRef);
    const isKnown = isSameJson(known, entity);
    let reason = fault && `${fault.subject} ${fault.fault}`;
    if (!isKnown) reason ??= await faultOf(entity);
    if (reason) {
      const told = `${reason} (the entity starts on ${place})`;
      file.invalid.push({ entityRef, reason: told, fix: fault?.fix });
    } else fresh.set(entity, sources);
    const usable = reason ? known : entity;
    if (usable) file.entities.push(usable);
  }
  // The entities of a file that cannot be read are kept, as are those of the files that it names.
  for (const entity of previous.entities) {
    const ref = stringifyEntityRef(entity);
    // Earlier releases did not store an entity's files, so it may have come from any.
    const route =
      fileOf(entity) === root ? [] : (previous.sources?.[ref] ?? [...failed]);
    if (route.some(url => failed.has(url)) && lastGood.delete(ref))
      file.entities.push(entity);
  }
  file.withdrawn = [...lastGood]
    .filter(([ref]) => users.has(ref))
    .map(([, entity]) => entity);

  // A version that defines none of the components that use it, such as an empty file, removes no entity.
  if (!named.some(ref => users.has(ref)) && file.withdrawn.length > 0) {
    file.entities = previous.entities.filter(
      entity => !users.has(stringifyEntityRef(entity)),
    );
  }
  const sources = Object.fromEntries(
    heldBy(file).flatMap(entity => {
      const ref = stringifyEntityRef(entity);
      const urls = fresh.get(entity) ?? previous.sources?.[ref] ?? [];
      return urls.length > 0 ? [[ref, urls]] : [];
    }),
  );
  if (!unread) return { ...file, named, sources };
  const partial = withFailure({ ...file, named, sources }, root, unread);
  return { ...partial, failure: { ...partial.failure!, isPartial: true } };
}
