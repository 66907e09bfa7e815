import { ConflictError, toError } from '@backstage/errors';
import type { RetiredFile } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { FolderPruning } from '@capstan-gitops/backstage-plugin-capstan-node';
import { stringAt } from '@capstan-gitops/core';
import { toYaml } from '@capstan-gitops/core/manifests';
import type { FileChange, GitFile, Snapshot } from '../../../git/Snapshot';
import { withoutDocument } from '../../../git/withoutDocument';
import { digestOf } from '../cluster';
import {
  building,
  builtInto,
  documentsIn,
  folderOf,
  isKustomization,
  listing,
  needsObject,
  normalPath,
  readsOtherwise,
  unlisted,
  type Kustomization,
} from './Kustomizations';

const PLACEHOLDER = 'capstan-placeholder.yaml';
/** Documents that are rendered to nothing. */
const NOT_OBJECTS =
  /^(backstage\.io|kustomize\.config\.k8s\.io|orkestra\.orkspace\.io)\//;

export interface Removal {
  /** The document to remove. */
  file: GitFile;
  index: number;
  /** What it defines, and then that object's children. */
  objects: { kind: string; namespace: string; name: string }[];
  /** The form's folder. */
  folder: string;
  kustomizations: Kustomization[];
  /** The folders of this branch that delivering tools follow. */
  followed: FolderPruning[];
  /** The files that open pull requests remove from. */
  leaving: string[];
}

export interface RemovalPlan {
  changes: (FileChange & RetiredFile)[];
  /** The tools that have delivered the resource from this file. */
  deliverers: FolderPruning[];
}

/** The change cannot be made safely, whoever asks and whenever. */
export class ByHandError extends ConflictError {}

type Folder = Pick<FolderPruning, 'path' | 'isRecursive'>;

function holds({ path, isRecursive }: Folder, file: string): boolean {
  const folder = normalPath(path);
  return isRecursive
    ? `/${file}`.startsWith(folder ? `/${folder}/` : '/')
    : folderOf(file) === folder;
}

function byHand<T>(path: string, edit: () => T): T {
  try {
    return edit();
  } catch (error) {
    throw new ByHandError(
      `${path} must be edited by hand: ${toError(error).message}.`,
    );
  }
}

const isObject = (document: unknown) =>
  Boolean(stringAt(document, 'kind')) &&
  !NOT_OBJECTS.test(stringAt(document, 'apiVersion') ?? '');

/** Whether a folder still gives an object without the given files. */
async function givesObjects(
  snapshot: Snapshot,
  { kustomizations, file, leaving }: Removal,
  folder: Folder,
): Promise<boolean> {
  const own = kustomizations.find(it => it.folder === normalPath(folder.path));
  const built = own && builtInto(kustomizations, own);
  const isRead = (path: string) => built?.has(path) ?? holds(folder, path);
  for (const other of await snapshot.filesUnder(
    own ? '' : normalPath(folder.path),
  )) {
    const { path } = other;
    if (!/\.(ya?ml|json)$/.test(path) || isKustomization(path)) continue;
    if (path === file.path || leaving.includes(path) || !isRead(path)) continue;
    if (documentsIn(await snapshot.read(other)).some(isObject)) return true;
  }
  return false;
}

function placeholderIn(folder: string, namespace: string) {
  const metadata = {
    name: `capstan-placeholder-${digestOf(folder).slice(0, 8)}`,
    namespace,
  };
  return {
    path: normalPath(folder, PLACEHOLDER),
    content: `# Argo CD prunes nothing from an Application that would be left empty.\n# Remove this file once the folder has another manifest.\n${toYaml({ apiVersion: 'v1', kind: 'ConfigMap', metadata })}`,
    change: 'added' as const,
    reason:
      'An empty ConfigMap, since Argo CD does not prune its last objects.',
  };
}

/** An object that keeps a tool which refuses an empty folder delivering, if one is needed. */
async function placeholderFor(
  snapshot: Snapshot,
  removal: Removal,
  followers: FolderPruning[],
) {
  const [{ namespace }] = removal.objects;
  // A tool that is not known may be Argo CD. Flux would fail an object without a namespace.
  const presumed = { path: removal.folder, isRecursive: true, namespace };
  const wary =
    followers.length === 0 && namespace
      ? [presumed]
      : followers.filter(it => it.refusesEmpty);
  for (const it of wary) {
    if (await givesObjects(snapshot, removal, it)) continue;
    return placeholderIn(
      folderOf(removal.file.path),
      namespace || (it.namespace ?? 'default'),
    );
  }
  return undefined;
}

async function requireUnneeded(snapshot: Snapshot, removal: Removal) {
  const { file, kustomizations, objects } = removal;
  const reader = kustomizations.find(it => readsOtherwise(it, file.path));
  if (reader)
    throw new ByHandError(
      `${reader.file.path} uses ${file.path} as more than a resource, and would no longer build. Change that first.`,
    );
  // A component patches the objects of whichever kustomization takes it in.
  const builders = building(kustomizations, file.path);
  const components = kustomizations.filter(
    it =>
      it.value.kind === 'Component' && listing(builders, it.folder).length > 0,
  );
  const [{ kind, name }] = objects;
  for (const it of [...builders, ...components]) {
    if (await needsObject(snapshot, it, { kind, name }))
      throw new ByHandError(
        `${it.file.path} patches ${kind} ${name}, or takes a value from it, and would no longer build. Change that first.`,
      );
  }
}

/** The change that takes one document out of a repository, and leaves the rest deliverable. */
export async function planRemoval(
  snapshot: Snapshot,
  removal: Removal,
): Promise<RemovalPlan> {
  const { file, index, kustomizations, followed, leaving } = removal;
  const { path } = file;
  await requireUnneeded(snapshot, removal);
  const builders = building(kustomizations, path).map(it => it.folder);
  const near = followed.filter(
    it => holds(it, path) || builders.includes(normalPath(it.path)),
  );
  const deliverers = near.filter(it => it.holdsAny);

  const bytes = await snapshot.read(file);
  const content = byHand(path, () => withoutDocument(bytes, index));
  const changes: RemovalPlan['changes'] = [
    { path, content, change: content ? 'document-removed' : 'removed' },
  ];
  if (content) return { changes, deliverers };

  const followers = deliverers.length > 0 ? deliverers : near;
  const placeholder = await placeholderFor(snapshot, removal, followers);
  const isNew = placeholder && !(await snapshot.fileAt(placeholder.path));
  if (isNew) changes.push(placeholder);
  for (const it of listing(kustomizations, path)) {
    const own = it.file.path;
    const text = await snapshot.read(it.file);
    const isListed = placeholder && listing([it], placeholder.path).length > 0;
    const successor = isListed ? undefined : placeholder?.path;
    const edited = byHand(own, () => unlisted(text, it, path, successor));
    changes.push({ path: own, content: edited, change: 'unlisted' });
  }

  // Git keeps no empty folder, and both Argo CD and Flux stop at a path that is missing.
  const folder = folderOf(path);
  const entries = await snapshot.entriesUnder(folder);
  const isEmptied = entries.every(it => [path, ...leaving].includes(it.path));
  if (isEmptied && !isNew)
    changes.push({
      path: normalPath(folder, '.gitkeep'),
      content: '',
      change: 'added',
      reason: 'It keeps the folder, without which delivery would stop.',
    });
  return { changes, deliverers };
}
