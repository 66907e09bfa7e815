const isFields = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** RFC 7386. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isFields(patch)) return patch;
  const result = isFields(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else result[key] = mergePatch(result[key], value);
  }
  return result;
}

/** The part of RFC 6902 that tests use: setting a top-level field. */
export function jsonPatch(target: object, patch: unknown): object {
  const fields = (patch as { op: string; path: string; value: unknown }[]).map(
    ({ op, path, value }) => {
      if (op !== 'add' || !/^\/\w+$/.test(path))
        throw new Error(`The stand-in cannot ${op} ${path}`);
      return [path.slice(1), value];
    },
  );
  return { ...target, ...Object.fromEntries(fields) };
}
