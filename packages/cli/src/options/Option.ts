interface ValueTypes {
  boolean: boolean;
  string: string;
  array: string[];
  /** In order, as Helm applies its values in order. */
  map: [key: string, value: string][];
}

/** One setting of a command. Its flag and its plugin parameter have the same name. */
export interface Option {
  type: keyof ValueTypes;
  help: string;
  /** What stands for the value in `--help`. */
  value?: string;
  short?: string;
  choices?: readonly string[];
  /** Its label in Argo CD. An option without one is not a plugin parameter. */
  title?: string;
  /** Whether a parameter's `$ARGOCD_APP_NAME` and the like are replaced, or the option that switches that on. */
  expands?: boolean | string;
}

export type OptionTable = Readonly<Record<string, Option>>;

export type Values<Table extends OptionTable> = {
  -readonly [Name in keyof Table]?: ValueTypes[Table[Name]['type']];
};

export type Value = ValueTypes[keyof ValueTypes];

const TRUTH = new Map([
  ...['true', 'yes', 'on', '1'].map(word => [word, true] as const),
  ...['false', 'no', 'off', '0'].map(word => [word, false] as const),
]);

export function toBoolean(text: string): boolean {
  const value = TRUTH.get(text.trim().toLowerCase());
  if (value === undefined) throw new Error('must be true or false');
  return value;
}

function toEntry(text: string): [string, string] {
  const cut = text.indexOf('=');
  if (cut < 1) throw new Error('must have the form KEY=VALUE');
  return [text.slice(0, cut).trim(), text.slice(cut + 1)];
}

/** Adds one mention of an option to what earlier mentions gave. */
export function accumulate(
  option: Option,
  earlier: Value | undefined,
  text: string,
): Value {
  if (text.includes('\0')) throw new Error('must not contain a NUL character');
  if (option.type === 'boolean') return toBoolean(text);
  if (option.type === 'string') {
    if (!option.choices) return text;
    const choice = text.trim().toLowerCase();
    if (option.choices.includes(choice)) return choice;
    throw new Error(`must be one of: ${option.choices.join(', ')}`);
  }
  const items: unknown[] = Array.isArray(earlier) ? earlier : [];
  items.push(option.type === 'map' ? toEntry(text) : text.trim());
  return items as Value;
}
