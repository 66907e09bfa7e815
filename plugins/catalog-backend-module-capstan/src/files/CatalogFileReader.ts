import type { UrlReaderService } from '@backstage/backend-plugin-api';
import {
  ANNOTATION_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import type { Config } from '@backstage/config';
import { toError } from '@backstage/errors';
import {
  isFields,
  listAt,
  parseCatalogDocuments,
  stringAt,
  unquotedMessage,
} from '@capstan-gitops/core';
import {
  confineDocumentation,
  FileRules,
  type FileSettings,
} from './FileRules';
import { download } from './download';
import { FileFailure, MissingFile, shownUrl, faultIn } from './FileFailure';
import { Inclusions } from './Inclusions';

const MAX_FILES = 25;
const MAX_ENTITIES = 500;

/** An entity as a file gives it. */
export interface ReadEntity {
  /** Its placeholders are filled in, unless it has a fault. */
  entity: Entity;
  /** The other files that it came through or pulled in. */
  sources: string[];
  /** Where the entity starts in its file, for messages. */
  place: string;
  /** Why it cannot be used. */
  fault?: FileFailure;
}

/** What a URL leads to. */
export interface FileContents {
  entities: Map<string, ReadEntity>;
  etag?: string;
  /** Why none of it may be used. */
  refusal?: FileFailure;
  /** The first part that is left out, such as a Location's target that could not be read. */
  unread?: FileFailure;
  /** The targets that could not be read, but for optional ones that are missing. */
  failed: Set<string>;
}

/** Reads catalog-info files under the same limits as a registered location, and Capstan's own. */
export class CatalogFileReader {
  readonly rules: FileRules;

  constructor(
    private readonly urlReader: UrlReaderService,
    config: Config,
    settings: FileSettings,
  ) {
    this.rules = new FileRules(config, settings);
  }

  /**
   * The entities at a URL, with those of the Locations that it holds. The catalog
   * would follow a Location anywhere, and let its entities displace others.
   * Gives `undefined` if the file still has the given ETag. Throws a
   * {@link FileFailure} if the URL itself cannot be read.
   */
  async read(root: string, etag?: string): Promise<FileContents | undefined> {
    const contents: FileContents = { entities: new Map(), failed: new Set() };
    const { entities, failed } = contents;
    const inclusions = new Inclusions(root, this.rules, this.urlReader);
    /** Each file, with the others through which it was reached. */
    const routes = new Map<string, string[]>([[root, []]]);
    const required = new Set<string>();
    const failures = new Map<string, FileFailure>();
    for (const [url, route] of routes) {
      let file;
      try {
        file = await this.#readOne(url, root, url === root ? etag : undefined);
      } catch (error) {
        if (url === root || !(error instanceof FileFailure)) throw error;
        failures.set(url, error);
        continue;
      }
      if (!file) return undefined;
      contents.etag = file.etag;
      for (const { entity: written, line } of file.documents) {
        const ref = stringifyEntityRef(written);
        const place = `line ${line}${url === root ? '' : ` of ${shownUrl(url)}`}`;
        const read = await this.#fill(written, url, route, inclusions);
        // A placeholder that failed could have stood for the entity's type.
        if (!read.fault && !this.rules.catalogAllows(read.entity, root)) {
          contents.refusal ??= new FileFailure(
            `${shownUrl(url)} holds ${ref}, which catalog.rules does not allow there, so it`,
            'cannot be used',
            'Remove that entity from the file, or have its kind added to catalog.rules.',
          );
        } else if (written.kind === 'Location') {
          const targets = read.fault ?? this.#targetsOf(read.entity, url, line);
          if (targets instanceof FileFailure) {
            contents.refusal ??= targets;
            continue;
          }
          for (const target of targets) {
            if (!routes.has(target) && target !== new URL(root).href)
              routes.set(target, [...read.sources, target]);
            if (stringAt(read.entity.spec, 'presence') !== 'optional')
              required.add(target);
          }
        } else if (!entities.has(ref)) {
          const { entity, dropped } = confineDocumentation(
            read.entity,
            root,
            this.rules,
          );
          if (dropped.length > 0) {
            contents.unread ??= new FileFailure(
              `The ${dropped[0]} of ${ref}`,
              "is left out, as it leads outside the catalog-url's own repository",
              'Move the documents there, or have their place added to capstan.workloads.catalogUrl.sharedPrefixes.',
            );
          }
          const fault = this.rules.barsKindOf(entity)
            ? new FileFailure(
                'a catalog-url file',
                `may not define a ${entity.kind}`,
                'Register it as a catalog location, or have its kind added to capstan.workloads.catalogUrl.privilegedKinds.',
              )
            : read.fault;
          entities.set(ref, { entity, sources: read.sources, place, fault });
        }
        if (routes.size > MAX_FILES || entities.size > MAX_ENTITIES) {
          const refusal = new FileFailure(
            shownUrl(root),
            `leads to more than ${MAX_FILES} files or ${MAX_ENTITIES} entities`,
            "Point at the component's own file, and register the rest as a catalog location.",
          );
          return { ...contents, refusal };
        }
      }
    }
    for (const [url, failure] of failures) {
      if (failure instanceof MissingFile && !required.has(url)) continue;
      failed.add(url);
      contents.unread ??= failure;
    }
    if (routes.size > 1 || !inclusions.isEmpty) contents.etag = undefined;
    return contents;
  }

  async #readOne(url: string, root: string, known: string | undefined) {
    const refusal = this.rules.refusalOf(url, root);
    if (refusal) throw refusal;
    const { bytes, etag } = await download(this.urlReader, url, {
      etag: known,
      mebibytes: 1,
    });
    try {
      return bytes && { documents: parseCatalogDocuments(bytes), etag };
    } catch (error) {
      throw faultIn(
        url,
        `is not a valid catalog-info file: ${unquotedMessage(toError(error))}`,
      );
    }
  }

  async #fill(
    written: Entity,
    url: string,
    route: string[],
    inclusions: Inclusions,
  ): Promise<Omit<ReadEntity, 'place'>> {
    const sources = new Set(route);
    try {
      // The entity's kind and name are plain text, so no placeholder can replace them.
      const entity = (await inclusions.fill(written, url, sources)) as Entity;
      const own = entity.metadata.annotations ?? {};
      if (!isFields(own)) {
        throw faultIn(url, 'has metadata.annotations that are not a map');
      }
      const annotations = { ...own, [ANNOTATION_LOCATION]: `url:${url}` };
      const metadata = { ...entity.metadata, annotations };
      return { entity: { ...entity, metadata }, sources: [...sources] };
    } catch (fault) {
      if (!(fault instanceof FileFailure)) throw fault;
      return { entity: written, sources: [], fault };
    }
  }

  #targetsOf(
    location: Entity,
    base: string,
    line: number,
  ): string[] | FileFailure {
    const targets = [
      stringAt(location.spec, 'target'),
      ...listAt(location.spec, 'targets'),
    ]
      .filter(target => typeof target === 'string')
      .map(target => this.rules.resolve(target, base));
    const isOneFile = (url: string | undefined): url is string =>
      url !== undefined && !url.includes('*');
    const type = stringAt(location.spec, 'type') ?? 'url';
    if (type === 'url' && targets.every(isOneFile)) return targets;
    return new FileFailure(
      shownUrl(base),
      `has a Location on line ${line} with a target that is not the URL of one file`,
      'List each file by its URL or relative path.',
    );
  }
}
