import type {
  CapstanConfig,
  GitSettings,
  MirroredKind,
  MirrorService,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import {
  applicationKind,
  BUILT_IN_WORKLOAD_KINDS,
  parseRepositoryUrl,
  type Application,
} from '@capstan-gitops/core';
import { posix } from 'node:path';
import type { Stoppage } from './FolderCheck';

/** Whether a path of a repository is the other, or lies under it. */
export const liesIn = (path: string, folder: string): boolean =>
  posix.join('/', path, '/').startsWith(posix.join('/', folder, '/'));

/** What Argo CD itself says of a form's folder. It knows causes that lie outside the Katalog. */
export class ArgoErrors {
  readonly #applications?: MirroredKind<Application>;

  constructor(mirror: MirrorService, config: CapstanConfig) {
    const { forms, rollouts, workloads } = config;
    const isWatched =
      rollouts.enabled && rollouts.argocd.enabled && workloads.enabled;
    if (isWatched && forms.katalogs.length > 0)
      this.#applications = mirror.watch(
        applicationKind([...BUILT_IN_WORKLOAD_KINDS, ...workloads.extraKinds]),
      );
  }

  /** Each one's `file` is its Application's path. */
  of({ url, folder, branch }: GitSettings): Stoppage[] {
    const label = parseRepositoryUrl(url)?.label.toLowerCase();
    const revisions = ['HEAD', ...(branch ? [branch] : ['main', 'master'])];
    return [...(this.#applications?.entries() ?? [])].flatMap(({ object }) => {
      const { error } = object.state;
      const source =
        error &&
        object.follows.find(
          ({ repository, path, revision, isFlat }) =>
            repository.toLowerCase() === label &&
            path !== undefined &&
            revisions.includes(revision) &&
            (liesIn(path, folder) || (!isFlat && liesIn(folder, path))),
        );
      if (!error || !source?.path) return [];
      const message = `Argo CD's Application ${object.name} last reported: ${error.message}`;
      return { file: source.path, folder, message };
    });
  }
}
