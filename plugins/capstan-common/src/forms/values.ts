/**
 * The way to a value within an input: keys of objects and indices of lists.
 *
 * @public
 */
export type FormValuePath = Array<string | number>;

/**
 * What a form asks of one value, from a CRD's schema.
 *
 * @public
 */
export interface FormValueSchema {
  /** `any` takes whatever JSON can hold. */
  type:
    | 'string'
    | 'integer'
    | 'number'
    | 'boolean'
    | 'int-or-string'
    | 'array'
    | 'object'
    | 'any';
  hint?: string;
  /** What the API server fills in. A form shows it, and never writes it. */
  default?: unknown;
  enum?: Array<string | number | boolean>;
  format?: string;
  /** `null` is then written, and only `""` clears it. */
  nullable?: boolean;
  /** An edit cannot change it once it has a value or a default. */
  immutable?: boolean;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  /** Of a list's items, or an object's keys. */
  minItems?: number;
  maxItems?: number;
  items?: FormValueSchema;
  /** The keys by which a list's items must differ. With none, whole items must. */
  uniqueBy?: string[];
  /** In the order of the form. */
  properties?: FormProperty[];
  /** Set if an object takes other keys too, as a map does. */
  values?: FormValueSchema;
  /** Keys that cannot be set, and that an edit keeps. */
  hidden?: string[];
  /** Sets of properties, of which exactly one must be complete. */
  oneOf?: string[][];
  /** The same, for at least one. */
  anyOf?: string[][];
}

/** @public */
export interface FormProperty extends FormValueSchema {
  key: string;
  label: string;
  /** Its object cannot do without it, and it has no default. */
  required?: boolean;
  /** It is folded away at first. */
  advanced?: boolean;
}
