import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import type { Ownership, Visibility } from '../../../ownership/Visibility';
import type { ComponentTies } from '../component';
import type { Namespaces } from '../Namespaces';
import { identityOf } from '../stores/ResourceStore';
import type { Stoppage } from './FolderCheck';

const WITHHELD =
  'Something here is at fault that you may not read. Its team, or the platform team, can see what.';

/** Everyone learns that delivery has stopped, but not what another team wrote. */
export class Screen {
  constructor(
    private readonly parts: {
      namespaces: Namespaces;
      visibility: Visibility;
      ties: ComponentTies;
    },
  ) {}

  async show(
    credentials: BackstageCredentials,
    stoppages: Stoppage[],
  ): Promise<Stoppage[]> {
    if (!stoppages.some(it => it.folder !== undefined)) return stoppages;
    const ownerships = await Promise.all(
      stoppages.map(it => this.#ownershipOf(it)),
    );
    const scope = await this.parts.visibility.scopeOver(
      credentials,
      ownerships,
    );
    return stoppages.map((it, index) =>
      it.folder === undefined || scope.sees(ownerships[index])
        ? it
        : { file: it.folder || '.', message: WITHHELD },
    );
  }

  /** Not by the component that it names, which may be another team's. */
  async #ownershipOf({ resource }: Stoppage): Promise<Ownership> {
    if (!resource) return {};
    const { namespaces, ties } = this.parts;
    const { namespace } = identityOf(resource);
    return {
      owners: [
        ties.ownerOf(resource),
        // Without the catalog, it shows to fewer.
        ...(await namespaces.ownersOf(namespace, undefined).catch(() => [])),
      ],
    };
  }
}
