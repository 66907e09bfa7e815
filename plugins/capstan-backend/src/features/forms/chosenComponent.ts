import type { FormViolation } from '@capstan-gitops/backstage-plugin-capstan-common';
import { componentRef, stringAt, type Fields } from '@capstan-gitops/core';
import { inputOf, type Target } from '@capstan-gitops/core/forms';
import { findEntity } from './access';
import type { FormServices } from './services';

const key = 'component';

/** Checks what was newly entered as the component. Whose it is, is checked with the other names. */
export async function componentViolations(
  services: FormServices,
  target: Target,
  { resource, base }: { resource: Fields; base?: { resource: Fields } },
): Promise<FormViolation[]> {
  if (!target.wholeKind) return [];
  const [text, before] = [resource, base?.resource ?? {}].map(it =>
    stringAt(inputOf(target, it), key),
  );
  if (!text || text === before) return [];
  const ref = componentRef(text);
  if (!ref) {
    const message = 'Component must be the name of a component';
    return [{ field: key, key, message, severity: 'error' }];
  }
  // A catalog that fails is reported by the check of its owner.
  if (await findEntity(services, ref).catch(() => true)) return [];
  const message = `The catalog has no component ${text}`;
  return makesComponent(services, target)
    ? [{ field: key, key, message: `${message} yet`, severity: 'warning' }]
    : [
        {
          field: key,
          key,
          message: `${message}, so no page would list this resource`,
          severity: 'error',
        },
      ];
}

/** Whether a resource of the kind puts the component that it names in the catalog. */
function makesComponent({ config }: FormServices, target: Target): boolean {
  return (
    target.wholeKind?.isInstance ||
    config.workloads.extraKinds.some(
      it => it.group === target.group && it.kind === target.kind,
    )
  );
}
