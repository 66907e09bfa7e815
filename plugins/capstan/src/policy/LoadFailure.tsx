import { LiveContent } from '../live/LiveContent';
import type { LiveData } from '../live/useLiveData';

/** Says that a read failed. It goes above the counts, which it puts in doubt. */
export function LoadFailure<T>({ live }: { live: LiveData<T> }) {
  if (!live.failure) return null;
  return (
    <LiveContent live={live} subject="policy results">
      {() => null}
    </LiveContent>
  );
}
