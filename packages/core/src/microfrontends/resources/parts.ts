import { z } from 'zod';
import { plainHttpUrl } from '../../kubernetes';
import type { ElementAttribute, NamespacedName } from './model';
import { optionalText, type SpecReader } from './SpecReader';

export const nameAndValue = z.object({ name: z.string(), value: z.string() });

export const reference = z.object({
  name: z.string().min(1, 'expected a name'),
  namespace: optionalText,
});

export function inNamespace(
  { name, namespace }: z.output<typeof reference>,
  own: string,
): NamespacedName {
  return { namespace: namespace ?? own, name };
}

// If `setAttribute` throws for a name in any browser, the client abandons the whole area.
const ATTRIBUTE_NAME = /^[a-z_:\u00c0-\uffff][\w.:\u00b7\u00c0-\uffff-]*$/i;

export const attribute = z.object({
  name: z.string(),
  value: z.unknown().optional(),
  microfrontendPath: z
    .object({ path: z.string(), microfrontend: reference.optional() })
    .optional(),
});

function asText(value: unknown): string | undefined {
  try {
    return typeof value === 'string' ? value : JSON.stringify(value);
  } catch {
    return undefined;
  }
}

export function readAttributes(
  attributes: z.output<typeof attribute>[],
  namespace: string,
  spec: SpecReader,
): ElementAttribute[] {
  return attributes.flatMap<ElementAttribute>(written => {
    const { name, microfrontendPath } = written;
    const subject = `attribute ${JSON.stringify(name)}`;
    if (!ATTRIBUTE_NAME.test(name)) {
      spec.fault(`${subject} is not a valid HTML name`);
      return [];
    }
    const hasValue = written.value !== undefined && written.value !== null;
    if (hasValue === (microfrontendPath !== undefined)) {
      spec.fault(
        `${subject} must set exactly one of value or microfrontendPath`,
      );
      return [];
    }
    if (microfrontendPath) {
      const { path, microfrontend: ref } = microfrontendPath;
      const microfrontend = ref && inNamespace(ref, namespace);
      return { name, microfrontendPath: { path, microfrontend } };
    }
    const value = asText(written.value);
    if (value !== undefined) return { name, value };
    spec.fault(`${subject} has a value that is nested too deeply`);
    return [];
  });
}

/** Whether text is an http(s) URL that holds no user name or password. */
export function isPlainHttpUrl(text: string): boolean {
  return /^https?:\/\/[^\s/\\]\S*$/i.test(text) && !!plainHttpUrl(text);
}
