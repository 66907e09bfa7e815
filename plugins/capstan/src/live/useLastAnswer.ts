import { useState } from 'react';
import type { LiveData } from './useLiveData';

/** Keeps an answer while another filter's loads, so that the page holds still. A failure drops it. */
export function useLastAnswer<T>({ loaded, failure }: LiveData<T>) {
  const [last, keep] = useState(loaded?.data);
  const answer = loaded?.data ?? (failure ? undefined : last);
  if (answer !== last) keep(answer);
  return answer;
}
