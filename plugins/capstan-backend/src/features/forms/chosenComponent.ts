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
  const message = `The catalog has no component ${text} yet`;
  return [{ field: key, key, message, severity: 'warning' }];
}
