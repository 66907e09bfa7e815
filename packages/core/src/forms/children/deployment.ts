import {
  withoutUndefined,
  type Fields,
  type StringMap,
} from '../../kubernetes';
import { parseNamespace } from '../../workloads/names';
import type { DeploymentEntry } from '../katalog/childSyntax';
import { quoted } from '../values';
import type { RenderedChild } from './expand';
import { ChildFault, type Filled } from './Slot';
import { asLabel, DEPLOYMENT_LABEL, OWNER_LABEL } from './metadata';
import { unknownProfile, type Profiles } from './profiles';

export type RenderedDeployment = RenderedChild<DeploymentEntry>;

/** A selector cannot be changed later, so it holds nothing that an edit could change. */
export const selectorOf = ({
  labels,
  name,
}: RenderedDeployment): StringMap => ({
  [OWNER_LABEL]: labels[OWNER_LABEL],
  [DEPLOYMENT_LABEL]: asLabel(name),
});

export const podLabelsOf = (made: RenderedDeployment): StringMap => ({
  ...made.labels,
  ...selectorOf(made),
});

function resourcesOf(
  { values, entry, key }: RenderedDeployment,
  profiles: Profiles,
) {
  const name = values.resources?.profile;
  if (name === undefined) return values.resources;
  const profile = profiles.get(name);
  if (profile) return withoutUndefined(profile);
  throw new ChildFault(
    `${key}.resources.profile`,
    unknownProfile(name, profiles),
    entry.resources?.profile?.source,
    `gives ${quoted(name)}, which must be one of: ${[...profiles.keys()].join(', ')}`,
  );
}

function probeOf(
  { values, key }: RenderedDeployment,
  name: keyof NonNullable<Filled<DeploymentEntry>['probes']>,
) {
  const probe = values.probes?.[name];
  if (!probe) return undefined;
  const { type, path, port = values.port, ...timings } = probe;
  if (port === undefined)
    throw new ChildFault(`${key}.probes.${name}`, 'it needs a port');
  const isHttp = type ? type === 'http' : path !== undefined;
  return isHttp
    ? { httpGet: { path: path ?? '/', port }, ...timings }
    : { tcpSocket: { port }, ...timings };
}

function envFromOf({ envFrom }: Filled<DeploymentEntry>) {
  return (
    envFrom &&
    (['configMapRef', 'secretRef'] as const).flatMap(kind =>
      (envFrom[kind] ?? []).map(({ prefix, ...source }) =>
        withoutUndefined({ prefix, [kind]: source }),
      ),
    )
  );
}

export function deploymentBody(
  made: RenderedDeployment,
  profiles: Profiles,
): Fields {
  const { values } = made;
  const { port, protocol = 'TCP', rollingUpdate } = values;
  const container = withoutUndefined({
    name: parseNamespace(made.name).value,
    image: values.image,
    ports: port === undefined ? undefined : [{ containerPort: port, protocol }],
    env: values.env,
    envFrom: envFromOf(values),
    resources: resourcesOf(made, profiles),
    startupProbe: probeOf(made, 'startup'),
    livenessProbe: probeOf(made, 'liveness'),
    readinessProbe: probeOf(made, 'readiness'),
    volumeMounts: values.volumeMounts,
    securityContext: values.securityContext,
  });
  const pod = withoutUndefined({
    containers: [container],
    serviceAccountName: values.serviceAccountName,
    imagePullSecrets: values.imagePullSecrets,
    nodeSelector: values.nodeSelector,
    securityContext: values.podSecurity,
    volumes: values.volumes,
  });
  const spec = withoutUndefined({
    replicas: values.replicas ?? 1,
    selector: { matchLabels: selectorOf(made) },
    strategy: rollingUpdate && { type: 'RollingUpdate', rollingUpdate },
    template: { metadata: { labels: podLabelsOf(made) }, spec: pod },
  });
  return { spec };
}
