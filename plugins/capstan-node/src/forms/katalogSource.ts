import { toError } from '@backstage/errors';
import { parseKatalog } from '@capstan-gitops/core/forms';
import { isDeepStrictEqual } from 'node:util';
import type { FormsConfig } from '../config/forms';
import type {
  FormDocument,
  FormSource,
  FormSourceContext,
  StoredDocument,
} from '../extensions/formSources';
import { katalogFiles, type KatalogFile } from './katalogFiles';

/** The longest wait after a file could not be read. */
const RETRY_MS = 10_000;

/** Polls one Katalog, and keeps its last good version. */
class KatalogPoller {
  document: FormDocument;
  #good?: StoredDocument & { isStored: boolean };
  /** What the last read gave, good or not. */
  #bytes?: Buffer;
  #timer?: NodeJS.Timeout;
  #isStopped = false;

  constructor(
    private readonly file: KatalogFile,
    private readonly context: FormSourceContext,
  ) {
    this.document = { name: file.name, errors: [] };
  }

  async restore(): Promise<void> {
    const stored = await this.context.storage.get(this.file.id);
    if (stored) this.document.loaded = this.#parse(stored, true).loaded;
  }

  async poll(): Promise<void> {
    const { file, context, document: before } = this;
    await this.#read();
    if (this.#isStopped) return;
    const good = this.#good;
    if (good && !good.isStored)
      good.isStored = await context.storage.set(file.id, good);
    if (!isDeepStrictEqual(this.document, before)) context.changed();
    const waitMs = Math.min(file.intervalMs, this.#bytes ? Infinity : RETRY_MS);
    if (!this.#isStopped) this.#timer = setTimeout(() => this.poll(), waitMs);
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  async #read(): Promise<void> {
    const { name, loaded } = this.document;
    try {
      const bytes = await this.file.read();
      if (this.#bytes?.equals(bytes)) return;
      this.#bytes = bytes;
      this.document = this.#good?.bytes.equals(bytes)
        ? { name, loaded, errors: [] }
        : this.#parse({ bytes, loadedAt: new Date().toISOString() }, false);
    } catch (error) {
      this.#bytes = undefined;
      const readError = `The file cannot be read: ${toError(error).message}`;
      this.document = { name, loaded, errors: [], readError };
    }
  }

  #parse({ bytes, loadedAt }: StoredDocument, isStored: boolean): FormDocument {
    const { name, loaded } = this.document;
    const { errors, targets, warnings } = parseKatalog(name, bytes);
    if (errors.length > 0) return { name, loaded, errors };
    this.#good = { bytes, loadedAt, isStored };
    return { name, loaded: { targets, warnings, loadedAt }, errors };
  }
}

/** The forms of the files in `capstan.forms.katalogs`. */
export function createKatalogSource(config: FormsConfig): FormSource {
  return {
    id: 'katalogs',
    async start(context) {
      const pollers = katalogFiles(config, context.urlReader).map(
        file => new KatalogPoller(file, context),
      );
      for (const poller of pollers) await poller.restore();
      return {
        documents: () => pollers.map(it => it.document),
        firstRead: Promise.all(pollers.map(it => it.poll())),
        stop: () => pollers.forEach(it => it.stop()),
      };
    },
  };
}
