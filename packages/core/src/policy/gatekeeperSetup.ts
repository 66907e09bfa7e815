import {
  clusterKindNamed,
  identityOf,
  listAt,
  stringAt,
  stringsAt,
  type KindSpec,
  type KubeObject,
} from '../kubernetes';
import { proseAt } from './text';

export interface ConstraintTemplate extends KubeObject {
  /** The kind of its constraints. */
  defines?: string;
  /** Why Gatekeeper cannot compile it. */
  error?: string;
}

export interface GatekeeperConfig extends KubeObject {
  /** Patterns of the namespaces that the audit leaves out. */
  exempted: string[];
}

/** Generating a native policy can fail without harm to the audit. */
const OF_GENERATION = /^could not [^:]*ValidatingAdmissionPolicy/i;

/** The first reason for which one of Gatekeeper's pods has not loaded an object. */
export function loadErrorOf(raw: unknown): string | undefined {
  return listAt(raw, 'status', 'byPod')
    .flatMap(pod => listAt(pod, 'errors'))
    .map(error => proseAt(error, 'message') ?? 'it gives no reason')
    .find(message => !OF_GENERATION.test(message));
}

/** A constraint's own status says nothing of a template that does not compile. */
export const constraintTemplateKind: KindSpec<ConstraintTemplate> = {
  ...clusterKindNamed(
    'templates.gatekeeper.sh',
    'ConstraintTemplate',
    'v1',
    'v1beta1',
  ),
  project: raw => ({
    ...identityOf(raw),
    defines: stringAt(raw, 'spec', 'crd', 'spec', 'names', 'kind'),
    error: loadErrorOf(raw),
  }),
};

export const gatekeeperConfigKind: KindSpec<GatekeeperConfig> = {
  // It lies in Gatekeeper's own namespace, whichever ones Capstan is limited to.
  ...clusterKindNamed('config.gatekeeper.sh', 'Config', 'v1alpha1'),
  project(raw) {
    const identity = identityOf(raw);
    // Gatekeeper uses only the Config in its own namespace. Newer versions give it a status.
    const isUsed =
      identity.namespace === 'gatekeeper-system' ||
      listAt(raw, 'status', 'byPod').length > 0;
    if (identity.name !== 'config' || !isUsed) return undefined;
    const exempted = listAt(raw, 'spec', 'match')
      .filter(item =>
        stringsAt(item, 'processes').some(it => it === 'audit' || it === '*'),
      )
      .flatMap(item => stringsAt(item, 'excludedNamespaces'));
    return { ...identity, exempted };
  },
};
