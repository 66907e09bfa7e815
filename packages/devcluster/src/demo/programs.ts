import { ARGOCD_PROGRAMS } from '../real/argocd/startArgoCd';
import { upstreamFileOf } from '../real/crds';
import {
  CROSSPLANE_CRD,
  CROSSPLANE_PROGRAMS,
} from '../real/crossplane/startCrossplane';
import { FLAGGER_PROGRAMS } from '../real/flagger';
import { FLUX_PROGRAMS } from '../real/flux/startFlux';
import { GATEKEEPER_PROGRAMS } from '../real/gatekeeper';
import { GITEA_PROGRAMS } from '../real/gitea';
import { KRO_CRD, KRO_PROGRAMS } from '../real/kro';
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
  Crossplane: CROSSPLANE_PROGRAMS,
  kro: KRO_PROGRAMS,
  Gitea: GITEA_PROGRAMS,
};

export type System = keyof typeof SYSTEMS;

export const REAL_PROGRAMS = Object.values(SYSTEMS).flat();

const NAMES = Object.keys(SYSTEMS) as System[];

/** These cannot do without their release's CRDs, of which this is one. */
const NEEDED_CRDS: Partial<Record<System, string>> = {
  Crossplane: CROSSPLANE_CRD,
  kro: KRO_CRD,
};

function whyStandIn(name: System): string | undefined {
  const missing = missingPrograms(SYSTEMS[name]).join(', ');
  if (missing) return `PATH has no ${missing}`;
  const crd = NEEDED_CRDS[name];
  return crd && !upstreamFileOf(crd)
    ? `CAPSTAN_UPSTREAM_CRDS has no ${crd}`
    : undefined;
}

export const systemsOnPath = (): System[] =>
  NAMES.filter(name => !whyStandIn(name));

/** One line for each system: whether it is real, and if not, what it lacks. */
export function describeSystems(): string {
  return NAMES.map(name => {
    const reason = whyStandIn(name);
    return `  ${name.padEnd(15)}${reason ? `a stand-in, as ${reason}` : 'real'}`;
  }).join('\n');
}
