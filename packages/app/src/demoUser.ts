// Kept per tab, so that two tabs can be two users.
const KEY = 'demo-user';

/** The user chosen with `?user=NAME` or the switcher, if any. */
export function chosenUser(): string | null {
  const fromUrl = new URLSearchParams(window.location.search).get('user');
  if (fromUrl) sessionStorage.setItem(KEY, fromUrl);
  return sessionStorage.getItem(KEY);
}

export function switchUser(name: string): void {
  sessionStorage.setItem(KEY, name);
  const url = new URL(window.location.href);
  url.searchParams.delete('user');
  window.history.replaceState(null, '', url);
  window.location.reload();
}
