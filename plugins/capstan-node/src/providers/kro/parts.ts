import {
  annotationAt,
  identityOf,
  listAt,
  stringAt,
  type DefinedKind,
  type GroupKind,
  type InstanceReading,
} from '../../extensions/providerApi';

/** The kinds of a definition's templates. */
export const partKindsOf = (rgd: unknown): GroupKind[] =>
  listAt(rgd, 'spec', 'resources').flatMap(it => {
    const kind = stringAt(it, 'template', 'kind');
    const apiVersion = stringAt(it, 'template', 'apiVersion') ?? '';
    const [, group = ''] = apiVersion.split('/').reverse();
    return kind ? { group, kind } : [];
  });

const applySetList = (raw: unknown, key: string) =>
  (annotationAt(raw, `applyset.kubernetes.io/${key}`) ?? '')
    .split(',')
    .map(it => it.trim())
    .filter(Boolean);

function groupKindOf(qualified: string): GroupKind {
  const [kind, ...group] = qualified.split('.');
  return { kind, group: group.join('.') };
}

/** Where an instance's parts are. If it has no ApplySet, as under an older kro, its definition tells the kinds. */
export function searchOf(
  raw: unknown,
  { partKinds = [] }: DefinedKind,
): InstanceReading['search'] {
  const named = applySetList(raw, 'contains-group-kinds').map(groupKindOf);
  const hasApplySet =
    named.length > 0 || annotationAt(raw, 'applyset.kubernetes.io/tooling');
  return {
    kinds: hasApplySet ? named : partKinds,
    namespaces: [
      identityOf(raw).namespace,
      ...applySetList(raw, 'additional-namespaces'),
    ],
  };
}
