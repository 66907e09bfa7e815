import type { Context, Environment } from '../Command';
import type { Manifest } from '../manifests';
import type { SourceOptions } from './options';

export interface Rendering {
  manifests: Manifest[];
  /** For stderr: files that were passed over, and what the renderer said. */
  warnings: string[];
}

export type Renderer = (context: Context<SourceOptions>) => Promise<Rendering>;

/** The namespace in which objects without one will be applied. */
export function destinationOf(
  options: { namespace?: string },
  env: Environment,
): string {
  return options.namespace?.trim() || env.ARGOCD_APP_NAMESPACE || 'default';
}
