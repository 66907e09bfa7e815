import { RE2JS } from 're2js';
import { messageOf } from '../kubernetes';
import { expandedLength } from './expandedLength';

/** Bounds the work of one search, which is this times the length of the text. */
const MAX_PROGRAM_SIZE = 5_000;

export const TOO_LARGE = `the pattern repeats too much: the limit is ${MAX_PROGRAM_SIZE} instructions`;

/** The compiled pattern, or why it cannot be used. */
export function compilePattern(pattern: string): RE2JS | string {
  // The estimate also counts marks such as "?:", which need no instruction.
  if (expandedLength(pattern) > 4 * MAX_PROGRAM_SIZE) return TOO_LARGE;
  try {
    const regex = RE2JS.compile(pattern);
    return regex.programSize() > MAX_PROGRAM_SIZE ? TOO_LARGE : regex;
  } catch (error) {
    return messageOf(error);
  }
}
