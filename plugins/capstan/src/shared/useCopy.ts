import { RiCheckLine, RiFileCopyLine } from '@remixicon/react';
import { useRef, useState } from 'react';

/** Copies a text, which the element of `ref` shows. */
export function useCopy(text: string) {
  const ref = useRef<HTMLElement>(null);
  const [outcome, setOutcome] = useState<'Copied' | 'Selected'>();
  async function onPress() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('Copied');
    } catch {
      // A page on plain HTTP has no clipboard, so the user's own keys must copy.
      if (ref.current) getSelection()?.selectAllChildren(ref.current);
      setOutcome('Selected');
    }
  }
  const word = outcome ?? 'Copy';
  return {
    ref,
    word,
    Icon: outcome ? RiCheckLine : RiFileCopyLine,
    /** The props for the button. */
    button: {
      'aria-label': `${word} ${text}`,
      onPress,
      onBlur: () => setOutcome(undefined),
    },
  };
}
