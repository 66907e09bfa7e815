import { createHash } from 'node:crypto';
import { controlledBy, type KubeObject } from '../../kubernetes/objects';
import { setValueAt, valueAt } from '../fieldPaths';
import type { Condition, Reporting } from '../keepReconciling';

export const ROOT_LABEL = 'crossplane.io/composite';
const PART_NAME = 'crossplane.io/composition-resource-name';

interface Template {
  name: string;
  base: Partial<KubeObject>;
  patches?: { type?: string; fromFieldPath: string; toFieldPath?: string }[];
  readinessChecks?: { type: string; matchCondition?: { type: string } }[];
}

export type Composition = KubeObject<{
  compositeTypeRef: { apiVersion: string; kind: string };
  pipeline?: { input?: { resources?: Template[] } }[];
}>;

const templatesOf = ({ spec }: Composition) =>
  (spec?.pipeline ?? []).flatMap(step => step.input?.resources ?? []);

export const rootOf = ({ metadata }: KubeObject) =>
  metadata.labels?.[ROOT_LABEL] ?? metadata.name;

function render(composite: KubeObject, template: Template): KubeObject {
  const part = structuredClone(template.base);
  for (const patch of template.patches ?? []) {
    const { type = 'FromCompositeFieldPath', fromFieldPath } = patch;
    if (type !== 'FromCompositeFieldPath' || 'transforms' in patch)
      throw new RangeError('The stand-in only copies fields of the composite');
    const value = valueAt(composite, fromFieldPath);
    if (value !== undefined)
      setValueAt(part, patch.toFieldPath ?? fromFieldPath, value);
  }
  const { uid, namespace } = composite.metadata;
  const hash = createHash('sha256').update(uid + template.name);
  const { labels, annotations, ...given } = part.metadata ?? {};
  return {
    ...(part as KubeObject),
    metadata: {
      name: `${rootOf(composite)}-${hash.digest('hex').slice(0, 12)}`,
      ...given,
      ...(namespace && { namespace }),
      labels: { ...labels, [ROOT_LABEL]: rootOf(composite) },
      annotations: { ...annotations, [PART_NAME]: template.name },
      ownerReferences: controlledBy(composite),
    },
  };
}

/** What function-patch-and-transform and Crossplane make of a composite, if patches only copy its fields. */
export const partsOf = (composite: KubeObject, composition: Composition) =>
  templatesOf(composition).map(template => render(composite, template));

export function refsTo(composite: KubeObject, parts: KubeObject[]) {
  return parts.map(({ apiVersion, kind, metadata: { name, namespace } }) => ({
    apiVersion,
    kind,
    name,
    ...(namespace && !composite.metadata.namespace && { namespace }),
  }));
}

function isReady({ name, readinessChecks }: Template, parts: Reporting[]) {
  const part = parts.find(it => it.metadata.annotations?.[PART_NAME] === name);
  const [check] = readinessChecks ?? [];
  const wanted = check?.matchCondition?.type ?? 'Ready';
  return (
    check?.type === 'None' ||
    part?.status?.conditions?.some(
      it => it.type === wanted && it.status === 'True',
    )
  );
}

/** A composite only says which parts it waits for, whatever is wrong with them. */
export function conditionsOf(
  composition: Composition,
  parts: Reporting[],
): Condition[] {
  const unready = templatesOf(composition)
    .filter(template => !isReady(template, parts))
    .map(it => it.name);
  return [
    { type: 'Synced', status: 'True', reason: 'ReconcileSuccess' },
    unready.length === 0
      ? { type: 'Ready', status: 'True', reason: 'Available' }
      : {
          type: 'Ready',
          status: 'False',
          reason: 'Creating',
          message: `Unready resources: ${unready.sort().join(', ')}`,
        },
  ];
}

export const notSynced = (reason: string, message: string): Condition => ({
  type: 'Synced',
  status: 'False',
  reason,
  message,
});

export const PAUSED = notSynced(
  'ReconcilePaused',
  'Reconciliation (including deletion) is paused via the pause annotation',
);

export const NO_COMPOSITION = notSynced(
  'ReconcileError',
  'cannot select Composition: no compatible Compositions found',
);

export const isPaused = ({ metadata }: KubeObject) =>
  metadata.annotations?.['crossplane.io/paused'] === 'true';

/** The object's conditions, with this one in place of any of its type. */
export const withCondition = ({ status }: Reporting, condition: Condition) => [
  condition,
  ...(status?.conditions ?? []).filter(it => it.type !== condition.type),
];
