import type { OperatorPackage } from '@capstan-gitops/backstage-plugin-capstan-common';
import type { KindedWorkload } from '../attribution/model';
import type { InstallContext } from './installed';

/** The images of each revision with a ready pod, oldest first. Nothing if they are not known. */
export function servingRevisions(
  workload: KindedWorkload,
  context: InstallContext,
): string[][] | undefined {
  const { health, images, replicas, update } = workload.status;
  if (!replicas?.ready) return [];
  if (health === 'healthy' && !update?.old) return [images];
  const serving = context
    .replicaSetsOf(workload)
    .filter(it => it.available > 0)
    .sort((a, b) => a.revision - b.revision);
  if (serving.length > 0) return serving.map(it => it.images);
  return update?.old ? undefined : [images];
}

const repositoryOf = (image: string) => image.replace(/(:[^/:@]+)?(@.*)?$/, '');

/** The manager's own image in a revision, in which a sidecar may have come or gone. */
function mainImageOf({ runtime, status }: KindedWorkload, images: string[]) {
  const index = runtime?.mainImage ?? 0;
  const repository = repositoryOf(status.images[index] ?? '');
  const inPlace = images.slice(index, index + 1);
  return (
    [...inPlace, ...images].find(it => repositoryOf(it) === repository) ??
    (images.length === status.images.length ? inPlace[0] : undefined)
  );
}

function versionOf(image = '', label?: string) {
  const tag = /:(\w[\w.-]{0,127})$/.exec(image.split('@')[0])?.[1];
  // A tag such as `latest` names no release. The label may lag an image that was set by hand.
  const version = /^v?\d+\.\d/.test(tag ?? '') ? tag : label || tag;
  return version?.replace(/^v(?=\d)/, '');
}

/** An operator without OLM, whose release is that of its manager's ready pods. */
export function plainPackage(
  manager: KindedWorkload,
  context: InstallContext,
): OperatorPackage {
  const { declaration, namespace, runtime, status } = manager;
  const wantedImage = mainImageOf(manager, status.images);
  const label = declaration.labels['app.kubernetes.io/version'];
  const wanted = versionOf(wantedImage, label);
  const name = runtime?.helmRelease?.split('/')[1];
  const known = { method: 'plain', name, namespace } as const;

  const revisions = servingRevisions(manager, context);
  // The oldest revision keeps the leader's lease until it is stopped.
  const image = revisions?.[0] && mainImageOf(manager, revisions[0]);
  if (image && image === wantedImage) return { ...known, version: wanted };
  const stalled = status.update?.stalled;
  return {
    ...known,
    // The version label describes the new spec, so it is not used here.
    version: versionOf(image),
    wantedVersion: wanted,
    pendingUpgrade:
      revisions?.length === 0
        ? undefined
        : {
            to: wanted,
            needsApproval: false,
            failed: status.health === 'degraded',
            message: stalled,
          },
  };
}
