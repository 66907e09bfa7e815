import { stringAt } from '../kubernetes';
import { description, line } from '../workloads/annotations/formats';
import { clean } from '../workloads/names';

export function lineAt(root: unknown, max: number, ...path: string[]) {
  const text = clean(stringAt(root, ...path) ?? '');
  return line(max).parse(text.slice(0, 4 * max)).value;
}

/** Text in which a Markdown renderer finds no link, image or HTML. */
export function inertMarkdown(text: string): string | undefined {
  return description.parse(text).value;
}

const LIST = new Intl.ListFormat('en-GB');

/** `a, b and c`. */
export const joinWords = (words: string[]) => LIST.format(words);

export const sentence = (subject: string, cause: string | undefined) =>
  cause ? `${subject}: ${cause.replace(/\.$/, '')}.` : `${subject}.`;
