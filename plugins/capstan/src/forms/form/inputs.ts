import type {
  FormFieldSchema,
  FormSchemaResponse,
  FormValues,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { parseNested } from './nested/values';

export interface Input extends Omit<FormFieldSchema, 'bucket'> {
  key: string;
}

/** What a control holds: a checkbox's state, or else text. The text of nested values is JSON. */
export type Entry = string | boolean;

/** What the user has entered, by the input's key. */
export type Typed = ReadonlyMap<string, Entry>;

interface InputSection {
  heading?: string;
  inputs: Input[];
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const isConditional = ({ when, or }: Pick<Input, 'when' | 'or'>) =>
  Boolean(when?.length || or?.length);

/** The form's inputs, in order. An edit cannot change the name. */
export function inputsOf(schema: FormSchemaResponse, isEdit: boolean): Input[] {
  const inputs = schema.order.map((key): Input => {
    const field = schema.fields[key];
    // An edit does not add optional labels or annotations, so hide their defaults.
    const isLeftOut =
      isEdit &&
      field.bucket !== 'fields' &&
      !field.required &&
      !isConditional(field);
    const category = field.schema ? field.label : field.category;
    return {
      ...field,
      key,
      category,
      ...(isLeftOut && { default: undefined }),
    };
  });
  if (!schema.asksForName || schema.order.includes('name')) return inputs;
  const name: Input = {
    key: 'name',
    label: 'Name',
    type: 'string',
    required: true,
    hint: isEdit
      ? undefined
      : `It must be ${schema.nameRule}. It cannot be changed later.`,
  };
  const namespace: Input = { ...name, key: 'namespace', label: 'Namespace' };
  namespace.hint = isEdit ? undefined : 'It cannot be changed later.';
  return [name, ...(schema.asksForNamespace ? [namespace] : []), ...inputs];
}

/** A default in an optional group shows only while the resource has that group. */
export const withinGroups = (input: Input, groups: string[] = []): Input =>
  input.group && !groups.includes(input.group)
    ? { ...input, default: undefined }
    : input;

export const presentValue = ({ key }: Input, present: FormValues) =>
  Object.hasOwn(present, key) ? present[key] : undefined;

/** What was typed, or else the present value, or else the default. */
export function entryOf(
  input: Input,
  present: FormValues,
  typed: Typed,
): Entry {
  const value =
    typed.get(input.key) ?? presentValue(input, present) ?? input.default ?? '';
  if (input.type === 'boolean') return value === true || value === 'true';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** Text that is not of the input's type is sent as it is, for the server to refuse. */
export function valueOf(input: Input, entry: Entry): unknown {
  if (typeof entry === 'boolean') return entry;
  if (input.schema) return parseNested(entry);
  if (input.type === 'enum')
    return input.enum?.find(option => String(option) === entry) ?? entry;
  if (input.type !== 'integer' && input.type !== 'number') return entry;
  const text = entry.trim();
  const isExact =
    DECIMAL.test(text) && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER;
  return isExact ? Number(text) : text;
}

/** Until the server has said which are visible, those with conditions are not. */
export function visibleInputs(
  inputs: Input[],
  schema: Pick<FormSchemaResponse, 'order'>,
  visible: string[] | undefined,
): Input[] {
  return inputs.filter(input =>
    visible && schema.order.includes(input.key)
      ? visible.includes(input.key)
      : !isConditional(input),
  );
}

/** Inputs with an `order` keep it, even if a heading repeats. Others join their heading's section. */
export function sectionsOf(inputs: Input[]): InputSection[] {
  const sections: InputSection[] = [];
  for (const input of inputs) {
    const open = input.order ? sections.slice(-1) : sections;
    const own = open.findLast(it => it.heading === input.category);
    if (own) own.inputs.push(input);
    else sections.push({ heading: input.category, inputs: [input] });
  }
  return sections;
}

function describeBounds(input: Omit<Input, 'key'>): Array<string | undefined> {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = input;
  if (!exclusiveMinimum && !exclusiveMaximum) return [range(minimum, maximum)];
  return [
    exclusiveMinimum ? `More than ${minimum}.` : range(minimum, undefined),
    exclusiveMaximum ? `Less than ${maximum}.` : range(undefined, maximum),
  ];
}

const NOTATIONS: Partial<Record<Input['type'], string>> = {
  array: 'One item on each line, or JSON.',
  object: 'As JSON.',
};

export function range(
  low: number | undefined,
  high: number | undefined,
  unit = '',
) {
  if (low !== undefined && high !== undefined)
    return `From ${low} to ${high}${unit}.`;
  if (low !== undefined) return `At least ${low}${unit}.`;
  return high === undefined ? undefined : `At most ${high}${unit}.`;
}

/** The words under a label: the hint, then the bounds or why it is greyed out. */
export function describeInput(input: Input): string {
  const limits = input.disabled
    ? [input.disabled]
    : [
        NOTATIONS[input.type],
        ...describeBounds(input),
        range(
          // A minimum of one says no more than "Required".
          (input.minLength ?? 0) > 1 ? input.minLength : undefined,
          input.maxLength,
          ' characters',
        ),
      ];
  const parts = [input.hint, ...limits].flatMap(part => part?.trim() || []);
  return parts
    .map((part, at) =>
      at === parts.length - 1 || /[.!?:]$/.test(part) ? part : `${part}.`,
    )
    .join(' ');
}
