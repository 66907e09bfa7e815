import { LiveContent } from '../live/LiveContent';
import type { LiveData } from '../live/useLiveData';

/** Says that a read failed. Place it above the counts, which may then be out of date. */
export function LoadFailure<T>({ live }: { live: LiveData<T> }) {
  if (!live.failure) return null;
  return (
    <LiveContent live={live} subject="policy results">
      {() => null}
    </LiveContent>
  );
}
