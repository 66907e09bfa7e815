import type { Reference, State } from './model';

/** An object that a controller's message names, and where in the message. */
export interface Mention extends Reference {
  start: number;
  end: number;
}

/** An object may be refused for its very name, so this takes invalid ones too. */
const NAME = `[^\\s,;'"\\])]{0,300}[^\\s,;'"\\]).:]`;
const NAMESPACE = '[a-z0-9-]{1,63}';
const KIND = '[A-Z][A-Za-z0-9]{1,62}';
const MENTION = new RegExp(
  [
    `(?<![\\w/.-])(?<kind>${KIND})/(?<namespace>${NAMESPACE})/(?<name>${NAME})`,
    `(?<![\\w/.-])Namespace/(?<itself>${NAMESPACE})`,
    // Helm's server-side apply.
    `(?<=object )(?<namespace2>${NAMESPACE})/(?<name2>${NAME}) \\S{1,300}, Kind=(?<kind2>${KIND})`,
  ].join('|'),
  'g',
);

export function mentionsIn(message: string): Mention[] {
  return Array.from(message.matchAll(MENTION), match => {
    const it = match.groups!;
    return {
      kind: it.kind ?? it.kind2 ?? 'Namespace',
      namespace: it.namespace ?? it.namespace2 ?? it.itself,
      name: it.name ?? it.name2 ?? it.itself,
      start: match.index,
      end: match.index + match[0].length,
    };
  });
}

export const isSameObject = (a: Reference, b: Reference) =>
  a.kind === b.kind && a.namespace === b.namespace && a.name === b.name;

/** These quote the object's own spec and files, whose paths can look like mentions. */
const ABOUT_SOURCES = ['AccessDenied', 'ArtifactFailed', 'BuildFailed'];

/**
 * A state's message for one team. One object can deliver many teams' workloads, so
 * what it says of an object that `mayName` refuses is left out, up to the next object.
 */
export function messageFor(
  { message, cause }: State,
  mayName: (object: Reference) => boolean,
): string | undefined {
  if (!message || ABOUT_SOURCES.includes(cause ?? '')) return message;
  const mentions = mentionsIn(message);
  if (mentions.every(mayName)) return message;
  const lead = message.slice(0, mentions[0].start);
  const own = mentions.flatMap((it, index) =>
    mayName(it) ? message.slice(it.start, mentions[index + 1]?.start) : [],
  );
  const trimmed = (text: string) => text.replace(/[\s,;\]]{1,10}$/, '');
  const opening = lead.slice(0, lead.lastIndexOf(': ') + 1).replace(/:$/, ': ');
  return own.length > 0
    ? `${opening}${own.map(trimmed).join(', ')}, and objects in other namespaces`
    : `${opening}${opening ? 'an' : 'An'} object in another namespace failed`;
}
