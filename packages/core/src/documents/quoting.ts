import type { ErrorCode, YAMLError } from 'yaml';
import { messageOf } from '../kubernetes';

/** The parser's messages for these hold nothing of the text but punctuation. */
const PLAIN_CODES: ErrorCode[] = [
  'ALIAS_PROPS',
  'BAD_INDENT',
  'BAD_PROP_ORDER',
  'BLOCK_AS_IMPLICIT_KEY',
  'BLOCK_IN_FLOW',
  'KEY_OVER_1024_CHARS',
  'MISSING_CHAR',
  'MULTILINE_IMPLICIT_KEY',
  'MULTIPLE_ANCHORS',
  'MULTIPLE_TAGS',
  'TAB_AS_INDENT',
];

const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_ALIAS: 'an anchor or alias has no name',
  BAD_DIRECTIVE: 'a line that starts with "%" is not a valid directive',
  BAD_DQ_ESCAPE: 'text in double quotes has an invalid escape sequence',
  BAD_SCALAR_START:
    'a value starts with a reserved character; put it in quotes',
  TAG_RESOLVE_FAILED: 'a value does not fit its "!" tag; put it in quotes',
  UNEXPECTED_TOKEN: 'something is out of place; check the quotes and brackets',
};

export function unquotedCause({ code, message }: YAMLError): string {
  return PLAIN_CODES.includes(code)
    ? message
    : (CAUSES[code] ?? 'the YAML is malformed');
}

/** An error whose message quotes the file. Show `unquoted` to anyone who may not read the file. */
export class QuotingError extends Error {
  readonly unquoted: string;

  constructor(
    readonly line: number,
    quoting: string,
    unquoted: string,
    options?: ErrorOptions,
  ) {
    super(`line ${line}: ${quoting}`, options);
    this.unquoted = `line ${line}: ${unquoted}`;
  }
}

/** The line and cause of an error from one of these parsers, with nothing of the text. */
export function unquotedMessage(error: Error): string {
  return error instanceof QuotingError ? error.unquoted : error.message;
}

/** Splits the message of an error from one of these parsers into its line and the rest. */
export function locatedMessage(error: unknown) {
  const [place = '', line] = /^line (\d+): /.exec(messageOf(error)) ?? [];
  const message = messageOf(error).slice(place.length);
  return line ? { line: Number(line), message } : { message };
}
