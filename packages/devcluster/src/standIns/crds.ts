import type { KubeObject } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';

const STAND_IN_LABEL = 'capstan/stand-in';

export interface StandInKind {
  /** With its group: `argoproj.io/v1alpha1`. */
  apiVersion: string;
  kind: string;
  plural: string;
  clusterScoped?: boolean;
  categories?: string[];
  /** Set it only where the real CRD has one, since it changes where a patch must go. */
  statusSubresource?: boolean;
  /** What `kubectl get` shows: JSON paths by heading. */
  columns?: Record<string, string>;
}

/** A kind with the usual plural. */
export function standInKind(
  apiVersion: string,
  kind: string,
  more: Partial<StandInKind> = {},
): StandInKind {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie').replace(/s$/, 'se')}s`;
  return { apiVersion, kind, plural, ...more };
}

export function standInCrd(standIn: StandInKind): KubeObject {
  const { apiVersion, kind, plural, columns = {} } = standIn;
  const [group, version] = apiVersion.split('/');
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: {
      name: `${plural}.${group}`,
      labels: { [STAND_IN_LABEL]: 'true' },
    },
    spec: {
      group,
      scope: standIn.clusterScoped ? 'Cluster' : 'Namespaced',
      names: { kind, plural, categories: standIn.categories },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: standIn.statusSubresource ? { status: {} } : undefined,
          additionalPrinterColumns: Object.entries(columns).map(
            ([name, jsonPath]) => ({ name, jsonPath, type: 'string' }),
          ),
          schema: {
            openAPIV3Schema: {
              description: `A stand-in for ${kind}, which accepts any fields.`,
              type: 'object',
              'x-kubernetes-preserve-unknown-fields': true,
            },
          },
        },
      ],
    },
  };
}

/** Serves other projects' kinds without their schemas. A real CRD is left alone. */
export async function installStandInCrds(
  { admin }: ControlPlane,
  kinds: StandInKind[],
): Promise<void> {
  await Promise.all(
    kinds.map(standInCrd).map(async crd => {
      const present = (await admin.find(crd)) ?? crd;
      if (present.metadata.labels?.[STAND_IN_LABEL]) await admin.apply(crd);
    }),
  );
}
