import type { LoggerService } from '@backstage/backend-plugin-api';
import type { SourceState } from '@capstan-gitops/backstage-plugin-capstan-common';
import type {
  MicrofrontendCluster,
  MicrofrontendIndexService,
} from '@capstan-gitops/backstage-plugin-capstan-node';

const isKnown = (it: SourceState) => it.listed || it.state === 'not-installed';

/** One forbidden namespace does not keep the others from being served. */
function unreadAmong(sources: SourceState[]): SourceState | undefined {
  return sources.find(
    source =>
      !isKnown(source) &&
      (source.state !== 'forbidden' ||
        !sources.some(it => it.kind === source.kind && isKnown(it))),
  );
}

/** Gives the served cluster from the moment that it has been read, through any later outage. */
export function servedCluster(
  microfrontends: MicrofrontendIndexService,
  name: string,
  logger: LoggerService,
): () => MicrofrontendCluster | undefined {
  let read: MicrofrontendCluster | undefined;
  let lastObstacle = '';

  function look(): string | undefined {
    const cluster = microfrontends.cluster(name);
    if (cluster && cluster === read) return undefined;
    read = undefined;
    if (!cluster) {
      const names = microfrontends.clusters().map(it => it.name);
      return `no cluster has that name (known: ${names.join(', ') || 'none'})`;
    }
    const unread = unreadAmong(cluster.sources());
    if (unread) return `${unread.kind} is ${unread.state}: ${unread.reason}`;
    read = cluster;
    return undefined;
  }

  microfrontends.onChange(look);
  return () => {
    const obstacle = look();
    if (obstacle && obstacle !== lastObstacle)
      logger.warn(
        `Cannot serve the microfrontends of ${name} yet: ${obstacle}`,
      );
    lastObstacle = obstacle ?? '';
    return read;
  };
}
