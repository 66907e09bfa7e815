import type { EntityLink } from '@backstage/catalog-model';
import { plainHttpUrl, shortened, stringAt } from '../../kubernetes';
import { clean, parseName, parseOwner, parseRef, parseTag } from '../names';
import { jsonItems, type ValueFormat } from './AnnotationReader';

const NAME_RULE =
  'at most 63 letters, digits, "-", "_" or ".", with a letter or digit at each end';
const MAX_URL_LENGTH = 2048;

export const slug: ValueFormat = { parse: parseName, expected: NAME_RULE };

export const tag: ValueFormat = {
  parse: parseTag,
  expected:
    'at most 63 letters, digits, ":", "+" or "#", with "-" between words',
};

export const owner: ValueFormat = {
  parse: raw => parseOwner(raw),
  expected:
    'the name of a Group, or a ref such as group:default/payments or user:default/sam',
};

/** A ref that must be of one kind. */
export function refTo(kind: string): ValueFormat {
  return {
    parse: raw => parseRef(raw, { kind, allowedKinds: [kind] }),
    expected: `a name or ${kind}:namespace/name, where a name is ${NAME_RULE}`,
  };
}

export const dependency: ValueFormat = {
  parse: raw => parseRef(raw, { kind: 'component' }),
  expected:
    'the name of a Component, or a ref such as resource:default/orders-db',
};

const CONTROL_CHARACTERS = /(?![\n\t])\p{Cc}/gu;

export function line(max: number): ValueFormat {
  return {
    parse(raw) {
      const typed = raw.replace(/\s+/g, ' ');
      const value = shortened(typed.replace(CONTROL_CHARACTERS, ''), max);
      return { value: value || undefined, corrected: value !== typed };
    },
    expected: `one line of at most ${max} characters`,
  };
}

export const keyword: ValueFormat = {
  parse: raw => line(63).parse(raw.toLowerCase()),
  expected: line(63).expected,
};

// Backstage renders a description as Markdown, so anything that would become
// a link, an image or HTML is escaped.
const MARKUP = /<[a-z!/?]|\][(:[]/i;

export const description: ValueFormat = {
  parse(raw) {
    const text = shortened(raw.replace(CONTROL_CHARACTERS, ''), 2000);
    const value = MARKUP.test(text) ? text.replace(/[\\<[\]]/g, '\\$&') : text;
    return { value: value || undefined, corrected: value !== raw };
  },
  expected:
    'plain text of at most 2000 characters, without HTML or Markdown links',
};

/** The URL in its normal form, if it is http(s) and holds no credentials. */
export function httpUrl(raw: string): string | undefined {
  const text = clean(raw);
  if (text.length > MAX_URL_LENGTH || /[\n\t]/.test(text)) return undefined;
  return /^https?:\/\//i.test(text) ? plainHttpUrl(text) : undefined;
}

export const url: ValueFormat = {
  // People copy the `url:` of Backstage's location refs along with the URL.
  parse: raw => ({ value: httpUrl(raw.replace(/^url:/i, '')) }),
  expected: 'a full http or https URL without a user name or password',
};

function readLink(item: string): unknown {
  if (item.startsWith('{')) return jsonItems(`[${item}]`)?.[0];
  const bar = /^https?:/i.test(item) ? -1 : item.indexOf('|');
  return { title: item.slice(0, Math.max(bar, 0)), url: item.slice(bar + 1) };
}

export const link: ValueFormat<EntityLink> = {
  parse(raw) {
    const fields = readLink(raw);
    const href = httpUrl(stringAt(fields, 'url') ?? '');
    if (!href) return {};
    const value: EntityLink = { url: href };
    for (const key of ['title', 'type'] as const) {
      const text = line(200).parse(clean(stringAt(fields, key) ?? '')).value;
      if (text) value[key] = text;
    }
    const icon = stringAt(fields, 'icon');
    if (icon && !parseName(icon).corrected) value.icon = clean(icon);
    return { value };
  },
  expected:
    'one "Title|https://…" per line, or a JSON array of {"url", "title"}, with http or https URLs',
};

export function splitLinks(raw: string): string[] {
  const items = jsonItems(raw.startsWith('{') ? `[${raw}]` : raw);
  if (items) {
    return items.map(item =>
      typeof item === 'string' ? item : JSON.stringify(item),
    );
  }
  // Broken JSON is reported once, not line by line.
  if (/^\[\s*[{"]/.test(raw)) return [raw];
  // A comma separates links only where it ends a URL and another link follows.
  // The look behind is the costly test, so it comes last.
  return raw.split(
    /\n|,(?= ?https?:\/\/| [^,|]{1,200}\|)(?<=:\/\/\S{1,2048},)/i,
  );
}
