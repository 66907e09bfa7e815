import type { LoggerService } from '@backstage/backend-plugin-api';
import type { CapstanConfig } from '../config/readCapstanConfig';
import type { MirrorService } from '../mirror/types';
import {
  builtInDeliveryProviders,
  builtInRolloutProviders,
} from '../providers';
import { GraphService } from './GraphService';

export function startGraph(
  mirror: MirrorService,
  config: CapstanConfig,
  logger: LoggerService,
): GraphService {
  const graph = new GraphService(mirror, config.workloads, logger);
  // The catalog needs them too, and may run in a process of its own.
  for (const provider of builtInDeliveryProviders(config, mirror))
    graph.addDeliveryProvider(provider);
  for (const provider of builtInRolloutProviders(config))
    graph.addRolloutProvider(provider);
  return graph;
}
