import { HeapGroupedMap } from '../GroupedMap';

const copy = value => value && JSON.parse(JSON.stringify(value));

/** Stands in for the backend's off-heap map: nothing that is read is the object that was set. */
class CopyingGroupedMap extends HeapGroupedMap {
  get(group, key) {
    return copy(super.get(group, key));
  }

  group(group) {
    return new Map(copy([...super.group(group)]));
  }
}

export const newCopyingMap = () => new CopyingGroupedMap();
