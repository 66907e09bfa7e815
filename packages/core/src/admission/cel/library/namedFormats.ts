import { Boxed, optional } from '../values';
import { encodeUtf8 } from './conversions';
import { func, method } from './define';
import { isRealTime } from './time';
import { urlProblem } from './urls';

// Policies put these errors into their messages, so the wording matches the API server's.

type Validator = (text: string) => string[];

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const SUBDOMAIN = `${LABEL}(\\.${LABEL})*`;
const NAME = '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]';
const ENDS = 'start and end with an alphanumeric character';

function pattern(source: string, rule: string, examples: string[]): Validator {
  const regex = new RegExp(`^(?:${source})$`);
  const shown = examples.map(example => `'${example}', `).join(' or ');
  const complaint = `${rule} (e.g. ${shown}regex used for validation is '${source}')`;
  return text => (regex.test(text) ? [] : [complaint]);
}

function upTo(length: number, validate: Validator): Validator {
  return text => [
    ...(encodeUtf8(text).length > length
      ? [`must be no more than ${length} characters`]
      : []),
    ...validate(text),
  ];
}

const subdomainSyntax = pattern(
  SUBDOMAIN,
  `a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and must ${ENDS}`,
  ['example.com'],
);
const labelSyntax = pattern(
  LABEL,
  `a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and must ${ENDS}`,
  ['my-name', '123-abc'],
);
const nameSyntax = pattern(
  NAME,
  `must consist of alphanumeric characters, '-', '_' or '.', and must ${ENDS}`,
  ['MyName', 'my.name', '123-abc'],
);

const dns1123Subdomain = upTo(253, subdomainSyntax);
const dns1123Label = upTo(63, text => {
  const complaints = labelSyntax(text);
  return complaints.length > 0 && subdomainSyntax(text).length === 0
    ? ['must not contain dots']
    : complaints;
});
const dns1035Label = upTo(
  63,
  pattern(
    '[a-z]([-a-z0-9]*[a-z0-9])?',
    "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character",
    ['my-name', 'abc-123'],
  ),
);

function qualifiedName(text: string): string[] {
  const parts = text.split('/');
  if (parts.length > 2) {
    return [
      `a qualified name ${nameSyntax('')[0]} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`,
    ];
  }
  const [name, prefix] = parts.toReversed();
  const empty = ['must be non-empty'];
  let ofPrefix: string[] = [];
  if (prefix !== undefined)
    ofPrefix = prefix === '' ? empty : dns1123Subdomain(prefix);
  const ofName = [...(name === '' ? empty : []), ...upTo(63, nameSyntax)(name)];
  return [
    ...ofPrefix.map(complaint => `prefix part ${complaint}`),
    ...ofName.map(complaint => `name part ${complaint}`),
  ];
}

/** A generated name adds letters, so its prefix may end in a dash. */
function asPrefix(validate: Validator): Validator {
  return text =>
    validate(
      text.length > 1 && text.endsWith('-') ? `${text.slice(0, -2)}a` : text,
    );
}

function unless(isValid: (text: string) => boolean, complaint: string) {
  return (text: string) => (isValid(text) ? [] : [complaint]);
}

function isDateTime(text: string): boolean {
  const [, local] =
    /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(.\d+)?(Z|[+-]\d\d:\d\d)$/.exec(
      text.toUpperCase(),
    ) ?? [];
  return local !== undefined && isRealTime(local);
}

const FORMATS: Record<string, Validator> = {
  dns1123Label,
  dns1123Subdomain,
  dns1035Label,
  qualifiedName,
  dns1123LabelPrefix: asPrefix(dns1123Label),
  dns1123SubdomainPrefix: asPrefix(dns1123Subdomain),
  dns1035LabelPrefix: asPrefix(dns1035Label),
  labelValue: upTo(
    63,
    pattern(
      `(${NAME})?`,
      `a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', and must ${ENDS}`,
      ['MyValue', 'my_value', '12345'],
    ),
  ),
  uri: text => [urlProblem(text)].filter(problem => problem !== undefined),
  uuid: unless(
    text => /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text),
    'does not match the UUID format',
  ),
  byte: unless(
    text => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text),
    'invalid base64',
  ),
  date: unless(
    text => /^\d{4}-\d\d-\d\d$/.test(text) && isRealTime(`${text}T00:00:00`),
    'invalid date',
  ),
  datetime: unless(isDateTime, 'invalid datetime'),
};

const boxed = (name: string) => new Boxed('format', FORMATS[name], name);

export const NAMED_FORMATS = [
  ...Object.keys(FORMATS).map(name =>
    func(`format.${name}`, [], () => boxed(name)),
  ),
  func('format.named', ['string'], name =>
    optional(Object.hasOwn(FORMATS, name) ? boxed(name) : undefined),
  ),
  method('validate', ['format', 'string'], (validate, text, meter) => {
    meter.spend(20 + text.length);
    const complaints = validate(text);
    return optional(complaints.length > 0 ? complaints : undefined);
  }),
];
