import table from './builtInTypes.json';

// The table is generated from an API server. A kind is `plural scope type`. A type
// is a row of `field:type`, with `!` on a field that is present even when empty.

interface BuiltInKind {
  plural: string;
  namespaced: boolean;
  /** The name of its type in each served version. */
  versions: Map<string, string>;
}

interface FieldType {
  type: string;
  isAlwaysThere: boolean;
}

const TYPES = new Map<string, string>(Object.entries(table.types));
const structs = new Map<string, Map<string, FieldType>>();
const kinds = new Map<string, BuiltInKind>();

export function splitApiVersion(apiVersion: string) {
  const slash = apiVersion.indexOf('/');
  return {
    group: apiVersion.slice(0, Math.max(slash, 0)),
    version: apiVersion.slice(slash + 1),
  };
}

for (const [key, row] of Object.entries(table.kinds)) {
  const [apiVersion, kind] = key.split(' ');
  const [plural, scope, type] = row.split(' ');
  const { group, version } = splitApiVersion(apiVersion);
  const versions = builtInKind(group, kind)?.versions ?? new Map();
  kinds.set(`${kind}.${group}`, {
    plural,
    namespaced: scope === 'Namespaced',
    versions: versions.set(version, type),
  });
}

export function builtInKind(group: string, kind: string) {
  return kinds.get(`${kind}.${group}`);
}

/** The resource of a kind that is written in lower case. */
export function builtInPlural(group: string, name: string) {
  const id = `${name}.${group}`;
  return [...kinds].find(([key]) => key.toLowerCase() === id)?.[1].plural;
}

/** Gives `undefined` for a type that is not a struct. */
export function fieldsOf(struct: string): Map<string, FieldType> | undefined {
  const row = TYPES.get(struct);
  if (row !== undefined && !structs.has(struct)) {
    const fields = (row.match(/\S+/g) ?? []).map(field => {
      const [name, type] = field.split(/[:!]/);
      return [name, { type, isAlwaysThere: field.endsWith('!') }] as const;
    });
    structs.set(struct, new Map(fields));
  }
  return structs.get(struct);
}
