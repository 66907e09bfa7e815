import type { Context } from '../Command';
import type { Manifest } from '../manifests';
import type { Rendering } from '../sources';
import { destinationOf } from '../sources/Renderer';
import { withWarnings } from './warningsAnnotation';

/**
 * Applies the policies of CAPSTAN_POLICY_PATH to stamped objects. Throws if one is
 * denied, and writes warnings onto the others.
 */
export async function enforcePolicies(
  manifests: Manifest[],
  { options, env }: Context<{ namespace?: string }>,
): Promise<Rendering> {
  const clean = manifests.map(manifest => withWarnings(manifest, []));
  if (env.CAPSTAN_POLICY_PATH === undefined)
    return { manifests: clean, warnings: [] };
  // The engine is a chunk of its own, and is loaded only here.
  const { enforceMounted } = await import('./enforceMounted');
  return enforceMounted(clean, destinationOf(options, env), env);
}
