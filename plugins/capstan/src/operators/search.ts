/** Tells whether some texts hold every word of a search, in any letter case. */
export function matcher(search: string) {
  const words = search.toLocaleLowerCase('en-US').split(/\s+/);
  return (...texts: (string | undefined)[]) => {
    const text = texts.join(' ').toLocaleLowerCase('en-US');
    return words.every(word => text.includes(word));
  };
}
