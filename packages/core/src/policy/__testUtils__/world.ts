import { matchesSelector, objectKey } from '../../kubernetes';
import { faultsOf } from '../faults';
import { readReport } from '../reports';
import { ResultIndex } from '../ResultIndex';
import { toRow } from '../rows';

const GROUPS = { Deployment: 'apps', ReplicaSet: 'apps', Service: '' };

/** `Pod/a` in the namespace `shop`. */
export function ref(path) {
  const [kind, name] = path.split('/');
  return { cluster: 'lab', namespace: 'shop', kind, name };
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
  const feed = { cluster: 'lab', isStale: () => false };
  let isBlind = false;
  const index = new ResultIndex({
    find: object => objects.get(objectKey(object)),
    isKnownAbsent: () => !isBlind,
    groupOf: kind => GROUPS[kind],
    holdersOf: object =>
      objects.get(objectKey(object))?.holders?.map(ref) ?? [],
    select: (_, __, selector) =>
      [...objects.values()]
        .filter(({ labels }) => labels && matchesSelector(selector, labels))
        .map(({ object }) => object),
  });
  const rows = findings => faultsOf(findings).map(fault => toRow(fault, []));
  return {
    index,
    object(path, fields) {
      const object = ref(path);
      const owner = fields?.owner && { ...ref(fields.owner), uid: 'u' };
      if (fields)
        objects.set(objectKey(object), { uid: 'u', ...fields, owner, object });
      else objects.delete(objectKey(object));
      index.touch(object);
      index.touchLabels(object);
    },
    report(name, results) {
      const metadata = { namespace: 'shop', name };
      index.set(feed, metadata, results && readReport({ metadata, results }));
    },
    blind(value) {
      isBlind = value;
      index.touchSources();
    },
    wholeRowsOf(path) {
      index.settle();
      return rows(index.findingsOf(ref(path), undefined, true));
    },
    rowsOf(path) {
      index.settle();
      return rows(index.findingsOf(ref(path), undefined));
    },
    homeless() {
      index.settle();
      return rows(
        index
          .leftOver(
            () => false,
            () => undefined,
          )
          .flatMap(it => it.findings),
      );
    },
  };
}
