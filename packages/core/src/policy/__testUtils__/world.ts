import { matchesSelector, objectKey } from '../../kubernetes';
import { newCopyingMap } from '../../collections/__testUtils__/newCopyingMap';
import { faultsOf } from '../faults';
import { readReport } from '../reports';
import { ResultIndex } from '../ResultIndex';
import { toRow } from '../rows';

export const KNATIVE = 'serving.knative.dev';
const KINDS = {
  Deployment: [{ group: 'apps' }],
  ReplicaSet: [{ group: 'apps' }],
  Service: [
    { group: '' },
    { group: KNATIVE, refKind: { kind: 'Service', group: KNATIVE } },
  ],
};

/** `Pod/a` in the namespace `shop`. */
export function ref(path) {
  const [, kind, group, name] = /^(\w+)(?:\.(.+))?\/(.+)$/.exec(path);
  return {
    cluster: 'lab',
    namespace: 'shop',
    kind,
    name,
    ...(group && { group }),
  };
}

export const on = (path, policy = 'p', more = {}) => ({
  policy,
  result: 'fail',
  resources: [ref(path)],
  ...more,
});

/** An index over objects and reports that a test sets one by one. */
export function world() {
  const objects = new Map();
  const reports = new Map();
  const source = {
    cluster: 'lab',
    read: (_, name) => structuredClone(reports.get(name)),
    isStale: () => false,
  };
  const related = object =>
    objects.get(objectKey(object))?.related?.map(ref) ?? [];
  let isBlind = false;
  const index = new ResultIndex(
    {
      find: object => objects.get(objectKey(object)),
      isKnownAbsent: () => !isBlind,
      kindsNamed: kind => KINDS[kind] ?? [],
      related: { behind: related, ofResource: related },
      select: (_, __, selector) =>
        [...objects.values()]
          .filter(({ labels }) => labels && matchesSelector(selector, labels))
          .map(({ object }) => object),
    },
    newCopyingMap,
  );
  const rows = findings => faultsOf(findings).map(fault => toRow(fault, []));
  return {
    index,
    object(path, fields) {
      const object = ref(path);
      const owner = fields?.owner && {
        ...ref(fields.owner),
        uid: fields.ownerUid ?? 'u',
      };
      if (fields)
        objects.set(objectKey(object), { uid: 'u', ...fields, owner, object });
      else objects.delete(objectKey(object));
      index.touch(object);
      index.touchLabels(object);
    },
    report(name, results) {
      const metadata = { namespace: 'shop', name };
      const before = reports.get(name);
      reports.set(name, results && readReport({ metadata, results }));
      index.set(source, metadata, before, reports.get(name));
    },
    blind(value) {
      isBlind = value;
      index.touchSources();
    },
    wholeRowsOf(path) {
      index.flush();
      return rows(index.findingsOf(ref(path), undefined, true));
    },
    rowsOf(path) {
      index.flush();
      return rows(index.findingsOf(ref(path), undefined));
    },
    unattached() {
      index.flush();
      return rows(
        index
          .unattached(
            () => false,
            () => undefined,
          )
          .flatMap(it => it.findings),
      );
    },
  };
}
