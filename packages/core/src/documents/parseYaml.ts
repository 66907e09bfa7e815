import { stringAt } from '../kubernetes';
import { QuotingError } from './quoting';
import { YamlTrees } from './YamlTrees';

export interface YamlDocument {
  value: unknown;
  line: number;
}

/**
 * The documents of a YAML 1.2 stream, without the empty ones. An error's
 * message starts with the line. If it is the parser's, the parser's error is its
 * `cause`. It may quote the text, unlike {@link unquotedMessage}.
 */
export function parseYamlDocuments(
  text: string,
  options: { scalarsAsText?: boolean } = {},
): YamlDocument[] {
  const trees = new YamlTrees(
    text,
    options.scalarsAsText ? { schema: 'failsafe', customTags: ['null'] } : {},
  );
  const documents: YamlDocument[] = [];
  for (const document of trees.documents()) {
    const line = trees.lineOf(document.contents);
    try {
      // The copy turns dates, sets and the like into plain data.
      const value: unknown = JSON.parse(
        JSON.stringify(document.toJS() ?? null),
      );
      if (value !== null) documents.push({ value, line });
    } catch (error) {
      throw new QuotingError(
        line,
        `${stringAt(error, 'message')}`,
        'a merge key, set or ordered map is malformed',
      );
    }
  }
  return documents;
}
