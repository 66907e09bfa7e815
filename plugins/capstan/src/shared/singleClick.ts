import type { MouseEvent } from 'react';

/**
 * Ignores the second half of a double click. The first opens or closes a dialog, so the
 * second lands on whichever button is then under the pointer.
 */
export function singleClick(handler: () => void) {
  return (event: MouseEvent) => {
    if (event.detail <= 1) handler();
  };
}
