const HIDDEN = '***';

/** Where the host starts, after any `user:password@`. */
function hostIndex(rest: string): number {
  const [authority] = rest.split(/[/?#]/, 1);
  if (authority.includes('@')) return authority.lastIndexOf('@') + 1;
  // What follows the colon is no port, so it is a password with a slash in it.
  const isCutShort = /^[^[:]*:(?!\d+$)/.test(authority);
  return isCutShort ? rest.lastIndexOf('@') + 1 : 0;
}

/**
 * Hides the user, password, query and fragment of an address. An `@` in its
 * path stays, as CDNs name packages so.
 */
export function safeAddress(address: string): string {
  const [start = ''] = /^(\s*[a-z][a-z0-9+.-]*:)?\/\//i.exec(address) ?? [];
  const rest = address.slice(start.length);
  const host = hostIndex(rest);
  const visible = rest.slice(host).replace(/([?#])[^]+/, `$1${HIDDEN}`);
  return `${start}${host > 0 ? `${HIDDEN}@` : ''}${visible}`;
}

/** Hides the credentials of each URL that a message quotes. */
export function safeMessage(message: string): string {
  return message.replace(/(?<=:)\/\/[^\s"]+/g, safeAddress);
}
