import { errorAt, Fault } from '../TemplateError';

const WORD = '[\\p{L}\\p{Nd}_]';

const PATTERNS = [
  ['string', /"(?:[^"\\\n]|\\.)*"|`[^`]*`/y],
  ['character', /'(?:[^'\\\n]|\\.)*'/y],
  ['number', /(?:[+-]\.?|\.?\d)(?:[eE][+-]|[\w.])*/y],
  ['field', new RegExp(`\\.${WORD}+`, 'uy')],
  ['dot', /\./y],
  ['variable', new RegExp(`\\$${WORD}*`, 'uy')],
  ['word', new RegExp(`${WORD}+`, 'uy')],
  ['sign', /:=|[=|(),]/y],
] as const;

const SPACE = /[ \t\r\n]*/y;
const OPEN = /\{\{(-[ \t\r\n])?/y;
const CLOSE = /([ \t\r\n]-)?\}\}/y;
const isSpace = (character: string) => ' \t\r\n'.includes(character);

export interface Token {
  type: (typeof PATTERNS)[number][0] | 'text' | 'open' | 'close' | 'end';
  text: string;
  at: number;
  /** Tells `.a .b` from `.a.b`. */
  afterSpace?: boolean;
}

function withoutLastSpaces(text: string): string {
  let end = text.length;
  while (end > 0 && isSpace(text[end - 1])) end--;
  return text.slice(0, end);
}

/** Comments are dropped, and `{{-` and `-}}` have done their trimming. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  let at = 0;

  const fail = (offset: number, reason: string) =>
    errorAt(source, offset, new Fault(reason, 'syntax'));

  function take(pattern: RegExp) {
    pattern.lastIndex = at;
    const match = pattern.exec(source);
    if (match) at = pattern.lastIndex;
    return match;
  }

  function takeClose(): boolean {
    const close = take(CLOSE);
    if (close?.[1]) take(SPACE);
    return close !== null;
  }

  function skipComment() {
    const end = source.indexOf('*/', at + 2);
    if (end < 0) throw fail(at, 'the comment is not closed with */');
    at = end + 2;
    if (!takeClose()) throw fail(at, 'a comment must end with */}}');
  }

  function readToken(afterSpace: boolean): Token {
    const start = at;
    const last = tokens[tokens.length - 1];
    if (source[at] === '-' && last.type === 'field' && !afterSpace) {
      throw fail(
        at,
        'a key with a dash cannot follow a dot; write index . "my-key"',
      );
    }
    for (const [type, pattern] of PATTERNS) {
      const match = take(pattern);
      if (match) return { type, text: match[0], at: start, afterSpace };
    }
    const [character] = source.slice(at, at + 2);
    if ('"\'`'.includes(character))
      throw fail(at, `the quote ${character} is not closed`);
    throw fail(at, `unexpected ${JSON.stringify(character)}`);
  }

  function readAction(open: number) {
    tokens.push({ type: 'open', text: '{{', at: open });
    let afterSpace = false;
    for (let start = at; !takeClose(); start = at) {
      if (start >= source.length) throw fail(open, '{{ is not closed with }}');
      if (isSpace(source[start])) at++;
      else tokens.push(readToken(afterSpace));
      afterSpace = isSpace(source[start]);
    }
    const close = source.lastIndexOf('}}', at - 2);
    tokens.push({ type: 'close', text: '}}', at: close });
  }

  while (at < source.length) {
    const start = at;
    const open = source.indexOf('{{', at);
    at = open < 0 ? source.length : open;
    const raw = source.slice(start, at);
    const text = take(OPEN)?.[1] ? withoutLastSpaces(raw) : raw;
    if (text) tokens.push({ type: 'text', text, at: start });
    if (open < 0) break;
    if (source.startsWith('/*', at)) skipComment();
    else readAction(open);
  }
  return [...tokens, { type: 'end', text: '', at: source.length }];
}
