import { z } from 'zod';
import type { PolyfeaObject, PolyfeaShape } from './model';
import {
  attribute,
  inNamespace,
  nameAndValue,
  readAttributes,
  reference,
} from './parts';
import { readDisplayRules } from './readDisplayRules';
import type { SpecReader } from './SpecReader';

// A name that `createElement` refuses would stop the client halfway through an area.
const TAG_NAME = /^[a-z][\w.:\u00b7\u00c0-\uffff-]*$/i;

function shapeOf(ref: unknown, isNested: boolean): PolyfeaShape | undefined {
  if (isNested || typeof ref === 'object') return 'v0.11';
  return typeof ref === 'string' ? 'v0.4' : undefined;
}

export type WebComponent = ReturnType<typeof readWebComponent>;

export function readWebComponent(object: PolyfeaObject, spec: SpecReader) {
  const written = spec.raw('microFrontend');
  const ref =
    typeof written === 'string'
      ? { name: written, namespace: undefined }
      : spec.optional(reference, 'microFrontend');
  const attributes = readAttributes(
    spec.list(attribute, 'attributes'),
    object.namespace,
    spec,
  );
  const element = spec.text('element')?.trim() ?? '';
  if (spec.raw('element') === undefined)
    spec.fault('spec.element: is required');
  else if (!TAG_NAME.test(element))
    spec.fault('spec.element: expected a tag name such as shop-cart');
  const { rules, isNested } = readDisplayRules(spec);
  return {
    ...object,
    /** Set when the object itself shows it, by the form of its reference or by nesting. */
    shape: shapeOf(written, isNested),
    element,
    microFrontend: ref && inNamespace(ref, object.namespace),
    attributes,
    style: spec.list(nameAndValue, 'style'),
    priority: spec.optional(z.int(), 'priority') ?? 0,
    displayRules: rules,
  };
}
