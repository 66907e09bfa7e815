import { stringAt } from '../kubernetes';
import { QuotingError } from './quoting';
import { YamlTrees } from './YamlTrees';

function lineOfFault(text: string, message: string): number {
  const [, position] = /^[^"]* at position (\d+)/.exec(message) ?? [];
  if (position) return text.slice(0, Number(position)).split('\n').length;
  // For a stray word, V8 quotes the text and gives no position.
  try {
    Array.from(new YamlTrees(text, { schema: 'json' }).documents());
  } catch (error) {
    if (error instanceof QuotingError) return error.line;
  }
  return text.trimEnd().split('\n').length;
}

/** Reads strict JSON. An error's message starts with the line, and quotes nothing. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const line = lineOfFault(text, stringAt(error, 'message') ?? '');
    throw new Error(`line ${line}: the JSON is malformed`);
  }
}
