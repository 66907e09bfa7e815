import type { BackstageClient } from '../backstage/backstageClient';
import { waitFor } from '../support/waitFor';
import type { Files } from './sample';

export interface Placement {
  cluster: string;
  health: string;
  kind: string;
  delivery?: { sources: { revision?: string }[] };
  rollout?: { phase: string };
}

/** One file with these texts replaced, ready to commit. */
export function edited(
  files: Files,
  path: string,
  edits: Record<string, string>,
): Files {
  let text = files[path];
  for (const [before, after] of Object.entries(edits)) {
    if (!text.includes(before)) throw new Error(`${path} lacks "${before}"`);
    text = text.replace(before, after);
  }
  return { [path]: text };
}

/** Waits until Backstage shows a component's Deployment in a cluster as `holds` wants it. */
export async function waitForDeployment(
  backstage: BackstageClient,
  { component, cluster }: { component: string; cluster: string },
  what: string,
  holds: (it: Placement) => unknown,
): Promise<void> {
  await waitFor(
    async () => {
      const { placements } = await backstage.request<{
        placements: Placement[];
      }>(`/api/capstan/entities/component/default/${component}/deployments`);
      return placements.some(
        it => it.cluster === cluster && it.kind === 'Deployment' && holds(it),
      );
    },
    {
      timeoutMs: 120_000,
      intervalMs: 300,
      description: `${component} to be ${what} in ${cluster}`,
    },
  );
}
