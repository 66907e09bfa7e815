import {
  annotationAt,
  imagesOf,
  listAt,
  numberAt,
  stringAt,
  stringsAt,
  valueAt,
} from '../kubernetes';

/**
 * What ties a workload to an operator or to custom resources. It changes
 * slowly, and is no part of the workload's entity.
 */
export interface WorkloadRuntime {
  /** The uids of its owners. */
  owners?: string[];
  serviceAccount?: string;
  /** `namespace/name`. */
  helmRelease?: string;
  metricsPort?: number;
  /** Which of its images is not a sidecar's, if that is not the first. */
  mainImage?: number;
}

const METRICS_FLAG =
  /^--(?:metrics-(?:bind-address|addr|listen-address|port)|secure-listen-address|prometheus-port)=(?:\S*:)?(\d{1,5})$/;
/** The defaults of controller-runtime, Kyverno, Gatekeeper and cert-manager. */
const USUAL_METRICS_PORTS = [8080, 8443, 8000, 8888, 9402];

const SIDECAR =
  /rbac-proxy|oauth2?-proxy|istio-proxy|linkerd-proxy|sql-proxy|vault-agent|reloader|sidecar/;

export function ownerUidsOf(raw: unknown): string[] | undefined {
  const uids = listAt(raw, 'metadata', 'ownerReferences').flatMap(
    owner => stringAt(owner, 'uid') ?? [],
  );
  return uids.length > 0 ? uids.slice(0, 20) : undefined;
}

export function helmReleaseOf(raw: unknown): string | undefined {
  const [namespace, name] = ['namespace', 'name'].map(part =>
    annotationAt(raw, `meta.helm.sh/release-${part}`),
  );
  return namespace && name && `${namespace}/${name}`.slice(0, 130);
}

function metricsPortOf(template: unknown): number | undefined {
  const containers = listAt(template, 'spec', 'containers');
  const ports = containers.flatMap(container => listAt(container, 'ports'));
  const named = ports.find(port => stringAt(port, 'name')?.includes('metrics'));
  const stated = [
    numberAt(named, 'containerPort'),
    annotationAt(template, 'prometheus.io/port'),
    ...containers
      .flatMap(container => stringsAt(container, 'args'))
      .map(arg => METRICS_FLAG.exec(arg)?.[1]),
    ...USUAL_METRICS_PORTS.filter(usual =>
      ports.some(port => valueAt(port, 'containerPort') === usual),
    ),
  ];
  return stated
    .map(Number)
    .find(port => Number.isInteger(port) && port > 0 && port < 65_536);
}

function mainImageOf(raw: unknown, template: unknown): number | undefined {
  const images = imagesOf(template);
  if (images.length < 2) return undefined;
  const workload = stringAt(raw, 'metadata', 'name') ?? '';
  const chosen = annotationAt(
    template,
    'kubectl.kubernetes.io/default-container',
  );
  const containers = listAt(template, 'spec', 'containers').map(it => {
    const image = stringAt(it, 'image') ?? '';
    // Without its registry and project, which a sidecar may share.
    const [program] = image.slice(image.lastIndexOf('/') + 1).split(/[:@]/);
    return { name: stringAt(it, 'name') ?? '', image, program };
  });
  const own = containers.filter(
    it => !SIDECAR.test(`${it.name} ${it.program}`),
  );
  const main =
    containers.find(it => it.name === chosen) ??
    own.find(it => ['manager', workload].includes(it.name)) ??
    own.find(it => /operator|controller|manager/.test(it.name + it.program)) ??
    own.find(
      it => workload.includes(it.name) || workload.includes(it.program),
    ) ??
    own[0];
  return Math.max(images.indexOf(main?.image), 0) || undefined;
}

export function runtimeOf(
  raw: unknown,
  template: unknown,
): WorkloadRuntime | undefined {
  const runtime = {
    owners: ownerUidsOf(raw),
    serviceAccount: stringAt(template, 'spec', 'serviceAccountName'),
    helmRelease: helmReleaseOf(raw),
    metricsPort: metricsPortOf(template),
    mainImage: mainImageOf(raw, template),
  };
  return Object.values(runtime).some(Boolean) ? runtime : undefined;
}
