import {
  identityOf,
  listAt,
  stringAt,
  type KindSpec,
  type KubeObject,
} from '../kubernetes';
import { stringsAt } from '../kubernetes/text';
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
  kind: 'ConstraintTemplate',
  group: 'templates.gatekeeper.sh',
  versions: ['v1', 'v1beta1'],
  plural: 'constrainttemplates',
  namespaced: false,
  optional: true,
  project: raw => ({
    ...identityOf(raw),
    defines: stringAt(raw, 'spec', 'crd', 'spec', 'names', 'kind'),
    error: loadErrorOf(raw),
  }),
};

export const gatekeeperConfigKind: KindSpec<GatekeeperConfig> = {
  kind: 'Config',
  group: 'config.gatekeeper.sh',
  versions: ['v1alpha1'],
  plural: 'configs',
  // It lies in Gatekeeper's own namespace, whichever ones Capstan is limited to.
  namespaced: false,
  optional: true,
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
