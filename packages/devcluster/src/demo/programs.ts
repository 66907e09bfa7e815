import { ARGOCD_PROGRAMS } from '../real/argocd/startArgoCd';
import { FLAGGER_PROGRAMS } from '../real/flagger';
import { FLUX_PROGRAMS } from '../real/flux/startFlux';
import { GATEKEEPER_PROGRAMS } from '../real/gatekeeper';
import { GITEA_PROGRAMS } from '../real/gitea';
import { KYVERNO_PROGRAMS } from '../real/kyverno';
import { ARGO_ROLLOUTS_PROGRAMS } from '../real/rollouts';
import { missingPrograms } from '../support/programs';

/** What `--real` can run, and the programs that each takes. */
const SYSTEMS = {
  'Argo CD': ARGOCD_PROGRAMS,
  'Argo Rollouts': ARGO_ROLLOUTS_PROGRAMS,
  Flux: FLUX_PROGRAMS,
  Flagger: FLAGGER_PROGRAMS,
  Kyverno: KYVERNO_PROGRAMS,
  Gatekeeper: GATEKEEPER_PROGRAMS,
  Gitea: GITEA_PROGRAMS,
};

export type System = keyof typeof SYSTEMS;

export const REAL_PROGRAMS = Object.values(SYSTEMS).flat();

const NAMES = Object.keys(SYSTEMS) as System[];

export const systemsOnPath = (): System[] =>
  NAMES.filter(name => missingPrograms(SYSTEMS[name]).length === 0);

/** One line for each system: whether it is real, and if not, what PATH lacks. */
export function describeSystems(): string {
  return NAMES.map(name => {
    const missing = missingPrograms(SYSTEMS[name]).join(', ');
    const state = missing ? `a stand-in, as PATH has no ${missing}` : 'real';
    return `  ${name.padEnd(15)}${state}`;
  }).join('\n');
}
