import {
  countLines,
  MAX_DEPTH,
  MAX_DOCUMENT_VALUES,
  SyntaxProblem,
} from './parseDocument';

interface DocumentText {
  text: string;
  line: number;
}

/** The objects of a stream of JSON objects, or `undefined` if it is not one. */
function splitJson(text: string): DocumentText[] | undefined {
  if (!text.trimStart().startsWith('{')) return undefined;
  const documents: DocumentText[] = [];
  let [start, depth, line, inString] = [0, 0, 1, false];
  let values = 0;
  for (const { 0: token, index } of text.matchAll(/\\.|["{}[\],:]/g)) {
    if (token === '"') inString = !inString;
    if (inString) continue;
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    else if (token !== '"') values++;
    // JSON.parse has no limits, and the YAML parser names the one that is passed.
    if (depth > 2 * MAX_DEPTH || values > 2 * MAX_DOCUMENT_VALUES)
      return [...documents, { text: text.slice(start).trimStart(), line }];
    if (token !== '}' || depth > 0) continue;
    values = 0;
    const object = text.slice(start, index + 1);
    try {
      JSON.parse(object);
    } catch {
      return undefined;
    }
    // YAML refuses a tab before the first brace.
    documents.push({ text: object.replaceAll('\t', ' '), line });
    line += countLines(object);
    start = index + 1;
  }
  return text.slice(start).trim() ? undefined : documents;
}

/** Cuts a stream as Kubernetes does: at each line that starts with `---`, before any parsing. */
export function* splitDocuments(stream: string): Generator<DocumentText> {
  // Joining files leaves a byte order mark at the start of each.
  const text = stream.replace(/\r\n?/g, '\n').replace(/(^|\n)\uFEFF/g, '$1');
  const objects = splitJson(text);
  if (objects) {
    yield* objects;
    return;
  }
  let [start, line] = [0, 1];
  for (const match of text.matchAll(/(?<=^|\n)---([^\n]*)\n?/g)) {
    const before = text.slice(start, match.index);
    // A directive belongs to the document that follows, and changes nothing.
    yield { text: before.replace(/(^|\n)%YAML 1\.[12] *\n$/, '$1'), line };
    line += countLines(before);
    if (!/^\s*(#|$)/.test(match[1]))
      throw new SyntaxProblem('only a comment may follow "---"', line);
    start = match.index + match[0].length;
    line++;
  }
  yield { text: text.slice(start), line };
}
