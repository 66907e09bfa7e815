import type {
  UrlReaderService,
  UrlReaderServiceReadUrlResponse,
} from '@backstage/backend-plugin-api';
import {
  ANNOTATION_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import type { Config } from '@backstage/config';
import { toError } from '@backstage/errors';
import { ScmIntegrations } from '@backstage/integration';
import { listAt, parseCatalogInfo, stringAt } from '@capstan-gitops/core';
import { readCatalogRules } from './catalogRules';
import { isUnderPrefix, placeholderTargets } from './urlPrefixes';

const MAX_BYTES = 1024 * 1024;
const MAX_FILES = 25;
const MAX_ENTITIES = 500;
const TIMEOUT_SECONDS = 20;

/** A reason that the workload's owner can act on. */
export class FileFailure extends Error {
  constructor(
    message: string,
    readonly fix: string,
  ) {
    super(message);
  }
}

class MissingFile extends FileFailure {}

/** What a URL leads to. */
export interface FileContents {
  entities: Entity[];
  etag?: string;
  /** The first target of a Location that could not be read. */
  unread?: FileFailure;
  /** The files that were read, or were optional and are missing. */
  settled: Set<string>;
}

function explain(
  url: string,
  thrown: unknown,
  signal: AbortSignal,
): FileFailure {
  if (thrown instanceof FileFailure) return thrown;
  const { name, message } = toError(thrown);
  if (name === 'NotFoundError') {
    return new MissingFile(
      `${url} was not found.`,
      'Correct the URL, or commit the file.',
    );
  }
  if (name === 'NotAllowedError') {
    return new FileFailure(
      `Backstage is not allowed to read ${url}.`,
      'Use a URL on a configured integration, or have the host added to backend.reading.allow.',
    );
  }
  const cause = signal.aborted
    ? `no answer within ${TIMEOUT_SECONDS} seconds`
    : message.slice(0, 300);
  return new FileFailure(
    `${url} could not be read: ${cause}.`,
    "Check that the server is up and that Backstage's credentials may read the file.",
  );
}

async function readBounded(
  url: string,
  response: UrlReaderServiceReadUrlResponse,
): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of response.stream?.() ?? [await response.buffer()]) {
    parts.push(Buffer.from(part));
    size += parts[parts.length - 1].length;
    if (size > MAX_BYTES)
      throw new FileFailure(`${url} is larger than 1 MiB.`, 'Split the file.');
  }
  return Buffer.concat(parts);
}

/** Not every reader obeys the signal. */
function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason), {
      once: true,
    });
    work.then(resolve, reject);
  });
}

/** Reads catalog-info files under the same limits as a registered location, and Capstan's own. */
export class CatalogFileReader {
  readonly #integrations: ScmIntegrations;
  readonly #isAllowed: ReturnType<typeof readCatalogRules>;

  constructor(
    private readonly urlReader: UrlReaderService,
    config: Config,
    private readonly prefixes: string[] | undefined,
  ) {
    this.#integrations = ScmIntegrations.fromConfig(config);
    this.#isAllowed = readCatalogRules(config);
  }

  refusalOf(url: string): FileFailure | undefined {
    if (isUnderPrefix(this.prefixes, url)) return undefined;
    return new FileFailure(
      `${url} is outside the allowed repositories.`,
      'Use a URL under capstan.workloads.catalogUrl.allowedPrefixes.',
    );
  }

  /**
   * The entities at a URL, with those of the Locations that it holds. The catalog
   * would follow a Location outside the prefixes, and let its entities displace others.
   * Gives `undefined` if the file still has the given ETag. Throws {@link FileFailure}.
   */
  async read(url: string, etag?: string): Promise<FileContents | undefined> {
    const entities = new Map<string, Entity>();
    const urls = new Set([url]);
    const required = new Set<string>();
    const failures = new Map<string, FileFailure>();
    let newEtag: string | undefined;
    for (const next of urls) {
      const refusal = this.refusalOf(next);
      if (refusal) throw refusal;
      const file = await this.#readOne(next, next === url ? etag : undefined);
      if (!file) return undefined;
      if (file instanceof FileFailure) {
        if (next === url) throw file;
        failures.set(next, file);
        continue;
      }
      newEtag = file.etag;
      for (const entity of file.entities) {
        const ref = stringifyEntityRef(entity);
        if (!this.#isAllowed(entity, url)) {
          throw new FileFailure(
            `${next} holds ${ref}, which catalog.rules does not allow there.`,
            'Remove that entity from the file, or have its kind added to catalog.rules.',
          );
        }
        if (entity.kind === 'Location') {
          for (const target of this.#targetsOf(entity, next)) {
            urls.add(target);
            if (stringAt(entity.spec, 'presence') !== 'optional')
              required.add(target);
          }
        } else if (!entities.has(ref)) {
          entities.set(ref, this.#located(entity, next));
        }
      }
      if (urls.size > MAX_FILES || entities.size > MAX_ENTITIES) {
        throw new FileFailure(
          `${url} leads to more than ${MAX_FILES} files or ${MAX_ENTITIES} entities.`,
          "Point at the component's own file, and register the rest as a catalog location.",
        );
      }
    }
    for (const [target, failure] of failures) {
      if (failure instanceof MissingFile && !required.has(target))
        failures.delete(target);
    }
    return {
      entities: [...entities.values()],
      unread: [...failures.values()][0],
      settled: new Set([...urls].filter(it => !failures.has(it))),
      etag: urls.size === 1 ? newEtag : undefined,
    };
  }

  async #readOne(url: string, etag: string | undefined) {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    let response: UrlReaderServiceReadUrlResponse;
    let bytes: Buffer;
    try {
      response = await abortable(
        this.urlReader.readUrl(url, { etag, signal }),
        signal,
      );
      bytes = await abortable(readBounded(url, response), signal);
    } catch (error) {
      if (etag && toError(error).name === 'NotModifiedError') return undefined;
      return explain(url, error, signal);
    }
    try {
      return { entities: parseCatalogInfo(bytes), etag: response.etag };
    } catch (error) {
      const reason = toError(error).message.slice(0, 300);
      return new FileFailure(
        `${url} is not a valid catalog-info file: ${reason}.`,
        'Correct the file.',
      );
    }
  }

  #resolve(target: string, base: string): string {
    try {
      return this.#integrations.resolveUrl({ url: target, base });
    } catch {
      throw new FileFailure(
        `${base} refers to "${target.slice(0, 100)}", which is not a URL.`,
        'Correct the file.',
      );
    }
  }

  #targetsOf(location: Entity, base: string): string[] {
    const targets = [
      stringAt(location.spec, 'target'),
      ...listAt(location.spec, 'targets'),
    ]
      .filter(target => typeof target === 'string')
      .map(target => this.#resolve(target, base));
    const isPlainUrl = (target: string) => /^https?:[^*]*$/.test(target);
    if (
      (stringAt(location.spec, 'type') ?? 'url') !== 'url' ||
      !targets.every(isPlainUrl)
    ) {
      throw new FileFailure(
        `${stringifyEntityRef(location)} in ${base} has a target that is not the URL of one file.`,
        'List each file by its URL or relative path.',
      );
    }
    return targets;
  }

  #located(entity: Entity, url: string): Entity {
    for (const target of this.prefixes ? placeholderTargets(entity) : []) {
      const refusal = this.refusalOf(this.#resolve(target, url));
      if (refusal) throw refusal;
    }
    const annotations = {
      ...entity.metadata.annotations,
      [ANNOTATION_LOCATION]: `url:${url}`,
    };
    return { ...entity, metadata: { ...entity.metadata, annotations } };
  }
}
