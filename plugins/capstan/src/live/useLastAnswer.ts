import { useState } from 'react';
import type { LiveData } from './useLiveData';

/** Keeps the previous answer on screen while a new filter loads. A failure clears it. */
export function useLastAnswer<T>({ loaded, failure }: LiveData<T>) {
  const [last, keep] = useState(loaded?.data);
  const answer = loaded?.data ?? (failure ? undefined : last);
  if (answer !== last) keep(answer);
  return answer;
}
