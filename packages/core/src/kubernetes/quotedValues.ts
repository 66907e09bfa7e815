// Errors of the API server, kubectl, Helm, Kustomize and container runtimes quote what they were
// given. Where the end of a quotation is in doubt, too much is removed rather than too little.

const HIDDEN = '…';

/** kubectl prints the whole patch and object before the cause. */
const APPLIED_PATCH = /error when applying patch:[^]*?(?:\sfor: "[^"]*": |$)/g;

/** A decoder's excerpt of the JSON, and the diff of a pod that may not change. */
const EXCERPT = /,? error found in #\d+ byte of [^]*|\s@@ -\d[^]*/;

const HELM_VALUE =
  /(--set(?:-[a-z]+)?[ =][^\s=]{1,500}=)[^]*?(?= --[a-z]|` failed|$)/g;
const YAML_VALUE = /(cannot (?:unmarshal|decode) !!\w+ `)[^`]*/g;
/** An unquoted value that starts with `*` or `{` is read as YAML's own syntax. */
const YAML_ALIAS = /(unknown anchor ')[^']*/g;
const YAML_NODE =
  /(invalid map key: |unsupported map key of type: |node contents:\s)[^]*/;
/** Go's URL parser takes a password with a slash for a port. */
const URL_PORT = /(invalid port ":)[^]*?(?=" after host|$)/g;
/** A server-side apply prints a value of the wrong type, without its key. */
const MISTYPED_VALUE = /(expected [\w ()]{1,40}, got )&[^]*/;
const VARIABLE = /(environment variable\b[^=]{0,200}=)[^]*/;
/** A whole command line that was given as the program's name. runc quotes it, and then repeats it. */
const COMMAND_LINE =
  /(exec: \\*"[^\s"]+ )[^]*?(?=: (?:executable file not|no such file|permission denied)|$)/;

/** Kustomize prints a plugin's whole configuration or all literals, and its causes repeat them. */
const KUSTOMIZE_INPUT =
  /(trouble configuring builtin \w+ with config: |literal sources )(?:[^]*?(: unable to parse SM or JSON patch|: invalid literal source))?[^]*/;
/** A patch, a literal or a line of an env file, or inline YAML that was taken for a path. */
const KUSTOMIZE_PART =
  /(patch (?:from )?(?=\[)|invalid literal source |line (?=\[\d+ \d)|accumulating resources from (?='[^'\n]{0,300}(?:: |\n)))[^]*/;
/** Helm quotes a value that a template or the chart's schema cannot use, or that a comma split. */
const CHART_VALUE =
  /(range can't iterate over |cannot parse template (?=")|error calling \w+: error parsing regexp: |failed parsing --set[\w-]* data: |- at '[^'\n]{0,300}': (?='))[^]*/;
const TPL_TEXT = /(tpl function execution for ")(?:[^"\\]|\\[^])*/g;
const SCHEMA_NUMBER =
  /(- at '[^'\n]{0,300}': \w+: got )[^\n]*?(?=, want|\n|$)/g;
/** The lines of a quoted manifest, from the first with a private key. */
const PRIVATE_YAML =
  /(?:\n|\\n)[ \t-]*["']?(?:env|args|command|data|stringData|binaryData|httpHeaders|annotations|literals|values?|password|token)["']?:(?=\s|\\n|$)[^]*/i;

/** A field error's value, if that is a string or a list. */
const FIELD_VALUE =
  /((?:Invalid|Unsupported|Duplicate) value: )("(?:[^"\\]|\\[^])*"?|\[(?:[^]*[\]}](?=: )|[^]*)|[\w.+-]+(?=[:,]|$))/g;

const PRIVATE_FIELD =
  /\b(?:env|args|command|data|stringData|binaryData|httpHeaders|annotations|values?|password|token)\b/i;

/** The same as a key in JSON, or in Go's print of a struct or map. */
const PRIVATE_KEY =
  /\b(?:env|args|command|data|stringData|annotations|containers|value|password|token)\\*"?:/i;

const count = (text: string, character: string) =>
  text.split(character).length - 1;

/** Removes all from the first `opener` to the last closing bracket, if that prints a private key. */
function withoutDump(
  text: string,
  opener: string,
  closer: string,
  key = PRIVATE_KEY,
): string {
  const start = text.indexOf(opener);
  if (start < 0) return text;
  const rest = text.slice(start + opener.length);
  const isCutOff = count(rest, closer) <= count(rest, opener.at(-1)!);
  const end = isCutOff ? rest.length : rest.lastIndexOf(closer);
  return key.test(rest.slice(0, end))
    ? `${text.slice(0, start)}${HIDDEN}${rest.slice(end + 1)}`
    : text;
}

/** Keeps a plain value of a harmless field, such as a port, since that is the evidence. */
function withoutFieldValues(text: string): string {
  return text.replace(FIELD_VALUE, (whole, error, value, at: number) => {
    const before = text.slice(Math.max(at - 300, 0), at);
    const field = before.trimEnd().split(' ').at(-1)!;
    const isPlain = !/[[{]/.test(value) && !PRIVATE_FIELD.test(field);
    return isPlain ? whole : `${error}${HIDDEN}`;
  });
}

/** A message without the parts of a manifest that it quotes and that may be secret, such as `env`. */
export function withoutQuotedValues(message: string): string {
  const text = message
    .replace(APPLIED_PATCH, '')
    .replace(EXCERPT, '')
    .replace(KUSTOMIZE_INPUT, `$1${HIDDEN}$2`)
    .replace(KUSTOMIZE_PART, `$1${HIDDEN}`)
    .replace(CHART_VALUE, `$1${HIDDEN}`)
    .replace(HELM_VALUE, `$1${HIDDEN}`)
    .replace(YAML_VALUE, `$1${HIDDEN}`)
    .replace(YAML_ALIAS, `$1${HIDDEN}`)
    .replace(YAML_NODE, `$1${HIDDEN}`)
    .replace(URL_PORT, `$1${HIDDEN}`)
    .replace(TPL_TEXT, `$1${HIDDEN}`)
    .replace(SCHEMA_NUMBER, `$1${HIDDEN}`)
    .replace(MISTYPED_VALUE, `$1${HIDDEN}`)
    .replace(VARIABLE, `$1${HIDDEN}`)
    .replace(COMMAND_LINE, `$1${HIDDEN}"`);
  const plain = withoutFieldValues(text);
  const brief = withoutDump(withoutDump(plain, '{', '}'), 'map[', ']');
  return brief.replace(PRIVATE_YAML, ` ${HIDDEN}`);
}

const ANY_KEY = /[\w"]:/;
/** A value of the wrong format or size, where no field error comes before it. */
const MISFIT =
  /(must be of type [\w,-]{1,40}: |cannot unmarshal number )("(?:[^"\\]|\\[^])*"?|-?\d[\w.+-]*)/g;

/** The same, for a message about objects of which any field may be secret. */
export function withoutAnyQuotedValues(message: string): string {
  const text = withoutQuotedValues(message)
    .replace(FIELD_VALUE, `$1${HIDDEN}`)
    .replace(MISFIT, `$1${HIDDEN}`);
  const plain = withoutDump(text, '{', '}', ANY_KEY);
  // The explanation of a field error may repeat its value.
  return Array.from(message.matchAll(FIELD_VALUE), it => it[2])
    .filter(it => it.startsWith('"'))
    .reduce(
      (rest, value) => rest.replaceAll(value, HIDDEN),
      withoutDump(plain, 'map[', ']', ANY_KEY),
    );
}
