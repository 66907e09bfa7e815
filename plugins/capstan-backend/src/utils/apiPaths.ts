interface ServedKind {
  apiVersion: string;
  plural: string;
}

/** @param namespace - Empty for all namespaces, or for a kind that has none. */
export function collectionPath(
  { apiVersion, plural }: ServedKind,
  namespace: string,
): string {
  const root = apiVersion.includes('/') ? 'apis' : 'api';
  const scope = namespace ? ['namespaces', namespace] : [];
  const segments = [root, ...apiVersion.split('/'), ...scope, plural];
  return `/${segments.map(encodeURIComponent).join('/')}`;
}

export function objectPath(
  kind: ServedKind,
  { namespace, name }: { namespace: string; name: string },
): string {
  return `${collectionPath(kind, namespace)}/${encodeURIComponent(name)}`;
}
