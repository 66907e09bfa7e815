import { isFields, type Fields } from '../kubernetes';

// Written here because a library's writer is as slow as its parser, and quotes
// for one version of YAML. Any doubtful text becomes a JSON string,
// which every version reads alike.

const PLAIN = /^[A-Za-z/][\w./@=+|:-]*$/;
const AMBIGUOUS = /^(y|n|yes|no|on|off|true|false|null)$|:$/i;
/** JSON allows these as they are, but YAML refuses them or takes them for line breaks. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;
/** Lines that a block holds exactly: printable, and the first one not blank or indented. */
const BLOCK = /^[!-~][\n -~]*$/;
const MAX_SIMPLE_KEY = 250;

const escape = (character: string) =>
  `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

function quote(text: string): string {
  return PLAIN.test(text) && !AMBIGUOUS.test(text)
    ? text
    : JSON.stringify(text.toWellFormed()).replace(UNPRINTABLE, escape);
}

function yamlText(text: string, indent: string): string {
  if (!text.includes('\n') || !BLOCK.test(text) || / \n| $|\n\n$/.test(text))
    return quote(text);
  const header = text.endsWith('\n') ? '|' : '|-';
  return `${header}\n${text.replace(/\n$/, '')}`.replace(/\n(?!\n)/g, indent);
}

/**
 * What follows a key's colon or an item's dash. `indent` is a line break and
 * the spaces for the value's own lines; `lead` comes before the first of them.
 */
function yamlValue(value: unknown, indent: string, lead: string): string {
  if (typeof value === 'string') return ` ${yamlText(value, indent)}`;
  const inner = `${indent}  `;
  if (Array.isArray(value)) {
    const items = value.map(item => `-${yamlValue(item, inner, ' ')}`);
    return items.length > 0 ? lead + items.join(indent) : ' []';
  }
  if (isFields(value)) {
    const pairs = Object.keys(value).map(name => {
      const key = quote(name);
      const head = key.length > MAX_SIMPLE_KEY ? `? ${key}${indent}` : key;
      return `${head}:${yamlValue(value[name], inner, inner)}`;
    });
    return pairs.length > 0 ? lead + pairs.join(indent) : ' {}';
  }
  // YAML 1.1 takes an exponent only after a point.
  return ` ${String(value).replace(/^(-?\d+)e/, '$1.0e')}`;
}

export function toYaml(value: Fields): string {
  return `${yamlValue(value, '\n', '')}\n`;
}

/** `JSON.stringify` refuses a `bigint`. */
export function toJson(value: unknown, indent = '\n'): string {
  const inner = `${indent}  `;
  const wrap = (open: string, items: string[], close: string) =>
    items.length === 0
      ? open + close
      : open + inner + items.join(`,${inner}`) + indent + close;
  if (Array.isArray(value)) {
    const items = value.map(item => toJson(item, inner));
    return wrap('[', items, ']');
  }
  if (isFields(value)) {
    const pairs = Object.keys(value).map(
      key => `${JSON.stringify(key)}: ${toJson(value[key], inner)}`,
    );
    return wrap('{', pairs, '}');
  }
  return typeof value === 'bigint' ? String(value) : JSON.stringify(value);
}

export function writeManifests(objects: Fields[], format = 'yaml'): string {
  return format === 'json'
    ? `${toJson({ apiVersion: 'v1', kind: 'List', items: objects })}\n`
    : objects.map(object => `---\n${toYaml(object)}`).join('');
}
