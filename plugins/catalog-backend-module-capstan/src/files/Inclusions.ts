import type { UrlReaderService } from '@backstage/backend-plugin-api';
import { toError } from '@backstage/errors';
import {
  decodeText,
  isFields,
  parseJson,
  parseYamlDocuments,
  unquotedMessage,
} from '@capstan-gitops/core';
import { bundleDefinition, OUTWARD_REF } from './bundleDefinition';
import { MEBIBYTE, download } from './download';
import { faultIn } from './FileFailure';
import type { FileRules } from './FileRules';
import { asPlaceholder, type Placeholder } from './placeholders';

const MAX_FILES = 100;
const MAX_USES = 2_000;
const MAX_MEBIBYTES = 5;
const MAX_DEPTH = 64;
const NAMES = ['text', 'json', 'yaml', 'openapi', 'asyncapi'];

function parsed<T>(url: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw faultIn(url, `cannot be parsed: ${unquotedMessage(toError(error))}`);
  }
}

function parseOneDocument(text: string): unknown {
  const [first, second] = parseYamlDocuments(text);
  if (second) throw new Error(`line ${second.line}: a second document begins`);
  return first?.value ?? null;
}

/**
 * Fills in the placeholders of one read of a `catalog-url`. None may reach the
 * catalog, which would read any file with Backstage's credentials and quote it in errors.
 */
export class Inclusions {
  readonly #downloads = new Map<string, ReturnType<typeof download>>();
  #uses = 0;
  #bytes = 0;

  constructor(
    private readonly root: string,
    private readonly rules: FileRules,
    private readonly urlReader: UrlReaderService,
  ) {}

  get isEmpty(): boolean {
    return this.#downloads.size === 0;
  }

  /** A copy of a value from the file `base`. Adds what it reads to `sources`. Throws {@link FileFailure}. */
  async fill(
    value: unknown,
    base: string,
    sources: Set<string>,
    depth = 0,
  ): Promise<unknown> {
    if (typeof value !== 'object' || value === null) return value;
    if (depth > MAX_DEPTH)
      throw faultIn(base, `leads more than ${MAX_DEPTH} levels deep`);
    const placeholder = asPlaceholder(value);
    if (placeholder) return this.#pull(placeholder, base, sources, depth);
    const entries: [string, unknown][] = Object.entries(value);
    for (const entry of entries) {
      if (typeof entry[1] === 'object')
        entry[1] = await this.fill(entry[1], base, sources, depth + 1);
    }
    return isFields(value)
      ? Object.fromEntries(entries)
      : entries.map(([, item]) => item);
  }

  async #pull(
    { name, target }: Placeholder,
    base: string,
    sources: Set<string>,
    depth: number,
  ): Promise<unknown> {
    if (!NAMES.includes(name)) {
      const known = NAMES.map(it => `$${it}`).join(', ');
      throw faultIn(base, `has a placeholder that is not one of ${known}`);
    }
    const url = this.#resolve(target, base);
    const text = await this.#textOf(url, sources);
    if (name === 'json' || name === 'yaml') {
      const value =
        name === 'json'
          ? parsed(url, () => parseJson(text))
          : this.#parseYaml(url, text);
      return this.fill(value, url, sources, depth + 1);
    }
    if (name === 'text' || !OUTWARD_REF.test(text)) return text;
    const bundled = await bundleDefinition(url, {
      resolve: (other, from) => this.#resolve(other, from),
      load: async part =>
        this.#parseYaml(
          part,
          part === url ? text : await this.#textOf(part, sources),
        ),
    });
    this.#spend(Math.max(bundled.length - text.length, 0));
    return bundled;
  }

  #parseYaml(url: string, text: string): unknown {
    const value = parsed(url, () => parseOneDocument(text));
    // Aliases can make it far larger than its file.
    this.#spend(Math.max(JSON.stringify(value).length - text.length, 0));
    return value;
  }

  #resolve(target: unknown, base: string): string {
    const url = typeof target === 'string' && this.rules.resolve(target, base);
    if (!url)
      throw faultIn(base, 'refers to something that is not a URL or a path');
    const refusal = this.rules.refusalOf(url, this.root);
    if (refusal) throw refusal;
    return url;
  }

  async #textOf(url: string, sources: Set<string>): Promise<string> {
    this.#uses++;
    this.#spend(0);
    if (!this.#downloads.has(url)) {
      if (this.#downloads.size >= MAX_FILES)
        throw faultIn(this.root, `pulls in more than ${MAX_FILES} files`);
      const limit = { mebibytes: MAX_MEBIBYTES };
      this.#downloads.set(url, download(this.urlReader, url, limit));
    }
    const bytes = (await this.#downloads.get(url))!.bytes!;
    sources.add(url);
    this.#spend(bytes.length);
    return parsed(url, () => decodeText(bytes));
  }

  #spend(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes > MAX_MEBIBYTES * MEBIBYTE)
      throw faultIn(this.root, `pulls in more than ${MAX_MEBIBYTES} MiB`);
    if (this.#uses > MAX_USES)
      throw faultIn(this.root, `pulls in files more than ${MAX_USES} times`);
  }
}
