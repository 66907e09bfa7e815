import { withoutUndefined, type Fields } from '../../kubernetes';
import type { Child, FormField, ResourceReview, Violation } from '../model';
import type { Scope } from '../Scope';
import type { Target } from '../Target';
import { fieldOf } from '../validate';
import { copyOf } from '../values';
import { deploymentBody } from './deployment';
import { expand, requireRoomFor, type RenderedChild } from './expand';
import { ChildFault } from './Slot';
import {
  componentAnnotations,
  inheritedAnnotations,
  mergeAnnotations,
  parentAnnotation,
} from './metadata';
import { serviceBody } from './service';

const DEFAULT_PREFIX = 'farm.io';

function build(target: Target, scope: Scope): ResourceReview {
  const deployments = expand(target, 'deployments', scope);
  const services = expand(target, 'services', scope);
  const configMaps = expand(target, 'configMaps', scope);
  requireRoomFor(
    deployments.length + services.length + configMaps.length,
    target,
  );

  const prefix = scope.evaluation.context.annotationPrefix ?? DEFAULT_PREFIX;
  const inherited = inheritedAnnotations(scope.data, prefix);
  /** `serves` is the Deployment whose component the child belongs to. */
  const child = (
    made: RenderedChild,
    body: Fields,
    serves?: RenderedChild,
  ): Child => {
    const { name, namespace, labels, once, hasFixedNamespace } = made;
    const annotations = [
      componentAnnotations(serves?.values.annotations ?? {}, prefix),
      made.values.annotations ?? {},
      parentAnnotation(scope.data),
    ].reduce((base, over) => mergeAnnotations(base, over, prefix), inherited);
    const metadata = {
      name,
      namespace: namespace || undefined,
      labels,
      annotations,
    };
    const object = copyOf({ ...made.type, metadata, ...body });
    return { object, once, hasFixedNamespace };
  };

  const violations: Violation[] = [];
  const children = [
    ...deployments.map(made =>
      child(made, deploymentBody(made, target.definition.profiles)),
    ),
    ...services.map(made => {
      const { body, selected } = serviceBody(made, deployments);
      if (deployments.length > 0 && selected.length === 0)
        violations.push({
          field: `${made.key}.selector`,
          message: `The Service ${made.name} selects no pod of this resource's Deployments`,
          severity: 'warning',
        });
      return child(made, body, selected[0] ?? deployments[0]);
    }),
    ...configMaps.map(made =>
      child(made, { data: made.values.data }, deployments[0]),
    ),
  ];
  return { children, violations };
}

/**
 * The one source of children: for the preview, for `render` and for the controller. With a
 * form's `fields`, a fault that one of them causes is reported under that field's label.
 */
export function childrenOf(
  target: Target,
  scope: Scope,
  fields?: FormField[],
): ResourceReview {
  try {
    return build(target, scope);
  } catch (error) {
    if (!(error instanceof ChildFault)) throw error;
    const blamesName =
      error.key.endsWith('.name') &&
      error.source.includes('.metadata.name') &&
      !target.definition.entry.serve?.name;
    const place = error.key.slice(target.key.length + 1);
    const key =
      scope.keyReadBy(error.source) ?? (blamesName ? 'name' : undefined);
    const input = fields?.find(it => it.key === key);
    const label = input?.label ?? (fields && blamesName ? 'Name' : undefined);
    const violation = withoutUndefined<Violation>({
      // A script finds the input by `field`.
      field: input ? fieldOf(input) : error.key,
      message:
        label && error.fault
          ? `${label} ${error.fault}`
          : `${place}: ${error.message}`,
      severity: 'error',
      key,
    });
    return { children: [], violations: [violation] };
  }
}
