import {
  ANNOTATION_LOCATION,
  ANNOTATION_SOURCE_LOCATION,
  type Entity,
} from '@backstage/catalog-model';
import type { Config } from '@backstage/config';
import { ScmIntegrations } from '@backstage/integration';
import type { CapstanConfig } from '@capstan-gitops/backstage-plugin-capstan-node';
import { stringAt } from '@capstan-gitops/core';
import { isUnderPrefix, readCatalogRules } from './catalogRules';
import { FileFailure, shownUrl } from './FileFailure';
import { isBeside, isMisleading, isOnGitHost } from './repositories';

export type FileSettings = CapstanConfig['workloads']['catalogUrl'];

/** These kinds grant membership, or run actions with Backstage's credentials. */
const PRIVILEGED_KINDS = ['group', 'user', 'template'];

/** What a tenant's `catalog-url` may lead to, and what it may define. */
export class FileRules {
  readonly #integrations: ScmIntegrations;
  readonly #allowed?: string[];
  readonly #shared: string[];
  readonly catalogAllows: ReturnType<typeof readCatalogRules>;

  constructor(
    config: Config,
    private readonly settings: FileSettings,
  ) {
    this.#integrations = ScmIntegrations.fromConfig(config);
    this.catalogAllows = readCatalogRules(config);
    // GitHub's integration turns `blob` into `tree` in whatever a file refers to.
    const spellings = (url: string) => [url, this.resolve(url, url) ?? url];
    this.#allowed = settings.allowedPrefixes?.flatMap(spellings);
    this.#shared = settings.sharedPrefixes.flatMap(spellings);
  }

  /** The http(s) URL that a file means by a target, if it means one. */
  resolve(target: string, base: string): string | undefined {
    try {
      const url = new URL(this.#integrations.resolveUrl({ url: target, base }));
      url.hash = '';
      return /^https?:$/.test(url.protocol) ? url.href : undefined;
    } catch {
      return undefined;
    }
  }

  /** Why the `catalog-url` `root` may not lead to a URL, which may be `root` itself. */
  refusalOf(url: string, root: string): FileFailure | undefined {
    if (!isUnderPrefix(this.#allowed, url)) {
      return new FileFailure(
        shownUrl(url),
        'is outside the allowed repositories',
        'Use a URL under capstan.workloads.catalogUrl.allowedPrefixes.',
      );
    }
    if (isMisleading(this.#integrations, new URL(url))) {
      return new FileFailure(
        shownUrl(url),
        'has a path that could lead to another repository or folder than it seems to',
        'Use the plain URL of the file.',
      );
    }
    if (
      url === root ||
      isBeside(this.#integrations, new URL(root), new URL(url)) ||
      isUnderPrefix(this.#shared, url)
    )
      return undefined;
    return new FileFailure(
      shownUrl(url),
      "is outside the catalog-url's own repository or, on a plain web server, its folder",
      'Move it there, or have its place added to capstan.workloads.catalogUrl.sharedPrefixes.',
    );
  }

  /** The same for a folder, which may be given as the bare address of its repository. */
  mayPublish(folder: string, root: string): boolean {
    const within = (path: string) => {
      const url = new URL(folder);
      url.pathname = `${url.pathname.replace(/\/$/, '')}/${path}`;
      return url.href;
    };
    const isGit = isOnGitHost(this.#integrations, new URL(folder));
    const probes = isGit ? ['', 'blob/', 'src/'] : [''];
    return probes.some(path => !this.refusalOf(within(path), root));
  }

  /** Whether Capstan's own config bars an entity's kind, whatever `catalog.rules` say. */
  barsKindOf(entity: Entity): boolean {
    const kind = entity.kind.toLowerCase();
    return (
      PRIVILEGED_KINDS.includes(kind) &&
      !this.settings.privilegedKinds.some(it => it.toLowerCase() === kind)
    );
  }
}

/** The TechDocs and ADR plugins read the URLs in these annotations with Backstage's credentials, and publish it. */
const PUBLISHING = ['backstage.io/techdocs-ref', 'backstage.io/adr-location'];

const targetOf = (ref: string) => ref.trim().replace(/^(url|dir):\s*/, '');

/** The entity without the annotations that would publish what its file may not pull in. */
export function confineDocumentation(
  entity: Entity,
  root: string,
  rules: FileRules,
): { entity: Entity; dropped: string[] } {
  const read = (key: string) => stringAt(entity.metadata.annotations, key);
  const bases = [ANNOTATION_SOURCE_LOCATION, ANNOTATION_LOCATION].flatMap(
    key => read(key) ?? [],
  );
  const leadsOut = (ref: string) =>
    bases.some(base => {
      const url = rules.resolve(targetOf(ref), targetOf(base));
      return !url || !rules.mayPublish(url, root);
    });
  const dropped = PUBLISHING.filter(key => {
    const ref = read(key);
    return ref !== undefined && leadsOut(ref);
  });
  if (dropped.length === 0) return { entity, dropped };
  const annotations = { ...entity.metadata.annotations };
  for (const key of dropped) delete annotations[key];
  const metadata = { ...entity.metadata, annotations };
  return { entity: { ...entity, metadata }, dropped };
}
