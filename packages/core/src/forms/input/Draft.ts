import { stableJson } from '../../collections/stableJson';
import { messageOf, valueAt, type Fields } from '../../kubernetes';
import { pathsOf, type FieldDefinition, type Target } from '../Target';
import type { FormField, FormInput, InputContext, Violation } from '../model';
import type { Evaluation, Scope } from '../Scope';
import { NestedValue } from '../schema/NestedValue';
import { isTemplate } from '../templates';
import { violationOn } from '../validate';
import { copyOf, isEmpty, scalarOf, setAt, textOf } from '../values';
import { coerce, type Coerced } from './coerce';
import { schemaAt, typeOfSchema } from './crdSchema';
import { describeForm, schemaOfInput } from './describeForm';
import { dropEmptiedGroup, lacksGroup, shownFields } from './visibility';
import {
  digestOfOutputs,
  INPUT_PATH,
  inputOf,
  rememberedInput,
} from './inputOf';

interface Input {
  field: FieldDefinition;
  form: FormField;
}

/** A resource as the fields of a form make it, still without a name. */
export class Draft {
  readonly resource: Fields;
  readonly fields: FormField[];
  readonly shown: FormField[];
  /** By key, typed, and before any translation. */
  readonly values: Fields = {};
  /** Reports values of the wrong type, and templates that fail. */
  readonly violations: Violation[] = [];
  /** A hidden field may share a path with one that is shown. */
  readonly #pathsInUse: Set<string>;
  /** The fields shown before an edit. An edit must not clear a field that was hidden already. */
  readonly #shownBefore: FormField[];
  /** The flat input before an edit. */
  readonly #present: FormInput;

  constructor(
    target: Target,
    private readonly input: FormInput,
    private readonly context: InputContext,
    private readonly evaluation: Evaluation,
  ) {
    const { apiVersion, kind } = target;
    const { current, schema } = context;
    this.resource = copyOf(
      current ?? { apiVersion, kind, metadata: {}, spec: {} },
    );
    this.fields = describeForm(target, schema).fields;
    const present = current ? inputOf(target, current, schema) : {};
    this.#present = present;

    const entered = { ...input };
    for (const { key, disabled } of this.fields)
      if (disabled) setAt(entered, [key], valueAt(present, key));
    this.shown = shownFields(this.fields, entered, evaluation, this.resource);

    this.#shownBefore = current
      ? shownFields(this.fields, present, evaluation, current)
      : [];
    this.#pathsInUse = new Set(
      target.definition.fields
        .filter((_, index) => this.shown.includes(this.fields[index]))
        .flatMap(field => pathsOf(field).map(stableJson)),
    );

    const inputs = target.definition.fields
      .map((field, index) => ({ field, form: this.fields[index] }))
      .filter(({ field, form }) => {
        if (field.schema) return false;
        const value = valueAt(present, field.key);
        if (!this.#isKept({ field, form }, value)) return true;
        setAt(this.values, [field.key], value);
        return false;
      });
    for (const form of this.fields) this.#merge(form);
    this.#fill(inputs);
    this.#remember(target.definition.fields);
    if (!current || current.spec) this.resource.spec ??= {};
    if (!current && target.wholeKind?.hasSpec === false)
      delete this.resource.spec;
  }

  /** Templates see the flat input and the resource so far. */
  get scope(): Scope {
    const request = {
      name: coerce(this.input.name, 'string').value,
      ...this.values,
    };
    return this.evaluation.scope(this.resource, { request, ...request });
  }

  /** Whether an edit leaves the field's paths exactly as they are. */
  #isKept({ field, form }: Input, present: unknown): boolean {
    const { current } = this.context;
    if (!current || field.override !== undefined) return false;
    if (form.disabled) return true;
    if (!this.shown.includes(form)) return false;
    const given = valueAt(this.input, field.key);
    const stored = pathsOf(field).map(path => valueAt(current, ...path));
    if (isEmpty(present) && stored.every(isEmpty))
      return (
        isEmpty(given) &&
        (field.isRequiredOnce || !this.#isNewlyAsked(form, current))
      );
    if (textOf(given) !== textOf(present)) return false;
    // Without the original input, the stored value is already translated, and must not be translated again.
    if (field.outputs) return rememberedInput(field, current) === undefined;
    // Without the CRD, only the input tells 3 from "3".
    if (
      form.type === 'string' &&
      given !== present &&
      typeof given !== 'object'
    )
      return false;
    // The cluster would refuse a value of the wrong type, so such a value is rewritten even if the input is
    // unchanged.
    const type = typeOfSchema(schemaOfInput(field, this.context.schema));
    return !type || typeof coerce(stored[0], type).value === typeof stored[0];
  }

  /** Whether an edit fills in a field that the resource leaves out, as a new form would. */
  #isNewlyAsked(form: FormField, current: Fields): boolean {
    return (
      form.required ||
      !this.#shownBefore.includes(form) ||
      lacksGroup(form, current)
    );
  }

  /** Writes a field that holds a whole tree of values. */
  #merge(form: FormField): void {
    const { key, path, schema } = form;
    if (!schema) return;
    const { current } = this.context;
    const stored = valueAt(current, ...path);
    const given = valueAt(this.input, key);
    if (current && isEmpty(given)) return;
    const { value, violations } = new NestedValue(form, schema, given, stored);
    this.violations.push(...violations);
    // A copy, as other fields may write within it.
    setAt(this.resource, path, copyOf({ value }).value);
  }

  #fill(inputs: Input[]): void {
    const active = inputs.filter(
      ({ field, form }) =>
        this.shown.includes(form) || field.override !== undefined,
    );
    for (const { field, form } of inputs)
      if (!this.shown.includes(form) && this.#shownBefore.includes(form))
        this.#clear(field, this.#pathsInUse);

    // Entered values are set first, so that templates can read them.
    const blank = active.filter(it => {
      const { field, form } = it;
      const given = form.disabled
        ? {}
        : this.#typed(it, valueAt(this.input, field.key));
      const isAnswer = given.value !== undefined || given.fault;
      if (isAnswer || form.group) this.#set(it, given);
      return !isAnswer;
    });
    for (const { field, form } of blank)
      if (field.isRequiredOnce)
        this.violations.push(violationOn(form, 'is required'));
    for (const { form } of blank)
      if (form.requiredInGroup && this.#wasFilled(form))
        dropEmptiedGroup(form, this.shown, this.resource);

    const computed: [Input, string][] = [];
    const fillBlank = (it: Input) => {
      const { field, form } = it;
      const fallback = field.override ?? form.default ?? field.default;
      const isUnchecked =
        form.type === 'boolean' && !form.disabled && !this.#wasFilled(form);
      const value = fallback ?? (isUnchecked ? false : undefined);
      if (form.default === undefined && isTemplate(textOf(fallback)))
        computed.push([it, textOf(fallback)]);
      else this.#set(it, this.#typed(it, value));
    };
    blank.filter(({ form }) => !form.group).forEach(fillBlank);
    for (const it of blank)
      if (it.form.group && !lacksGroup(it.form, this.resource)) fillBlank(it);
    for (const [it, source] of computed)
      this.#attempt(it, () =>
        this.#set(it, this.#typed(it, this.scope.render(source))),
      );
    for (const it of active)
      if (it.field.outputs) this.#attempt(it, () => this.#translate(it));
  }

  #wasFilled({ key }: FormField): boolean {
    return valueAt(this.#present, key) !== undefined;
  }

  #typed({ field, form }: Input, raw: unknown): Coerced {
    const node = schemaOfInput(field, this.context.schema);
    const itemType = typeOfSchema(valueAt(node, 'items'));
    const isNumeric = field.type === 'integer' || field.type === 'number';
    const storedType =
      typeOfSchema(node) ?? (isNumeric ? field.type : undefined);
    const isUntyped =
      field.bucket === 'fields' &&
      !storedType &&
      (!field.type || (field.type === 'enum' && typeof raw !== 'object'));
    const result = coerce(raw, isUntyped ? undefined : form.type, itemType);
    if (result.value === undefined) return result;
    const text = textOf(result.value);
    if (valueAt(node, 'x-kubernetes-int-or-string'))
      return /^\d{1,9}$/.test(text) ? { value: Number(text) } : result;
    // A value that is not among the choices gets the enum's own message later.
    if (!storedType || form.enum?.includes(text) === false) return result;
    return coerce(result.value, storedType, itemType);
  }

  #set({ field, form }: Input, { value, fault }: Coerced): void {
    if (fault) this.violations.push(violationOn(form, fault));
    setAt(this.values, [field.key], value);
    if (field.outputs) return;
    const isText = field.bucket !== 'fields' && value !== undefined;
    setAt(this.resource, field.path, isText ? textOf(value) : value);
  }

  #clear(field: FieldDefinition, spared?: Set<string>): void {
    for (const path of pathsOf(field))
      if (!spared?.has(stableJson(path))) setAt(this.resource, path, undefined);
  }

  #translate({ field, form }: Input): void {
    const value = valueAt(this.values, field.key);
    if (value === undefined) {
      this.#clear(field);
      return;
    }
    const scope = this.scope.with({ value });
    for (const { path, template } of field.outputs ?? []) {
      const text = scope.render(template);
      if (text === this.#translatedBefore(field, template)) continue;
      const type = typeOfSchema(schemaAt(this.context.schema, path));
      const guess = typeof value === 'string' ? text : scalarOf(text);
      const result = coerce(type ? text : guess, type);
      if (result.fault)
        this.violations.push(
          violationOn(form, `sets ${path.join('.')}, which ${result.fault}`),
        );
      setAt(this.resource, path, result.value);
    }
  }

  /**
   * What a template makes of the input before an edit. This keeps a change of the Katalog
   * alone from rewriting a value.
   */
  #translatedBefore(field: FieldDefinition, template: string) {
    const { current } = this.context;
    const value = current && rememberedInput(field, current);
    if (!current || value === undefined) return undefined;
    const request = this.#present;
    try {
      return this.evaluation
        .scope(current, { request, ...request })
        .with({ value })
        .render(template);
    } catch {
      return undefined;
    }
  }

  #attempt({ form }: Input, step: () => void): void {
    try {
      step();
    } catch (error) {
      const fault = `could not be worked out: ${messageOf(error)}`;
      this.violations.push(violationOn(form, fault));
    }
  }

  #remember(fields: FieldDefinition[]): void {
    const translated = fields.filter(field => field.outputs);
    if (translated.length === 0) return;
    const { current } = this.context;
    const entries = translated.flatMap(field => {
      const value = valueAt(this.values, field.key);
      const digest = digestOfOutputs(field, this.resource);
      const isUnknown =
        current &&
        digest === digestOfOutputs(field, current) &&
        rememberedInput(field, current) === undefined;
      return value === undefined || isUnknown
        ? []
        : [[field.key, { value, digest }]];
    });
    const record = stableJson(Object.fromEntries(entries));
    setAt(this.resource, INPUT_PATH, entries.length > 0 ? record : undefined);
  }
}
