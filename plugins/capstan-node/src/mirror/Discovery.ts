import {
  kindId,
  listAt,
  stringAt,
  tryParseJson,
  type KindSpec,
} from '@capstan-gitops/core';
import { notKubernetes, expectOk, readBody, type Api } from './api';
import { ReadFailure } from './failures';
import { within } from './waiting';

export interface DiscoveryOptions {
  api: Api;
  maxBytes: number;
  /** Ends the shared requests when the cluster is dropped. */
  signal: AbortSignal;
  /** Whether the cluster has a CRD of this name, where that can be known. */
  hasCrd(name: string): Promise<boolean | undefined>;
}

type Sought = Pick<
  KindSpec,
  'group' | 'versions' | 'plural' | 'optional' | 'onlyWith'
>;

export function apiPath(group: string, version: string): string {
  const [g, v] = [group, version].map(encodeURIComponent);
  return group ? `/apis/${g}/${v}` : `/api/${v}`;
}

/** Finds the version in which a cluster serves a kind. It makes no list calls. */
export class Discovery {
  private readonly inFlight = new Map<string, Promise<unknown>>();

  constructor(private readonly options: DiscoveryOptions) {}

  /**
   * The version to watch, or `undefined` if the kind is surely not installed.
   * That answer deletes entities, so any doubt is thrown as a failure.
   */
  locate(
    spec: KindSpec,
    knownAbsent: boolean,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    return within(this.resolve(spec, knownAbsent), { signal });
  }

  /** Makes later callers ask anew, rather than wait for a request that hangs. */
  reset(): void {
    this.inFlight.clear();
  }

  private async resolve(
    spec: Sought,
    knownAbsent: boolean,
  ): Promise<string | undefined> {
    const needed = spec.onlyWith && { ...spec.onlyWith, optional: true };
    if (needed && !(await this.resolve(needed, knownAbsent))) return undefined;
    if (!spec.optional && spec.versions.length === 1) return spec.versions[0];
    const version = await this.servedVersion(spec, 'first');
    if (version) return version;

    const id = kindId(spec);
    if (!spec.optional) {
      throw new ReadFailure('other', `The server does not serve ${id}`);
    }
    const hasCrd = await this.options.hasCrd(id);
    if (hasCrd) {
      throw new ReadFailure('other', `The CRD ${id} is not being served`);
    }
    if (knownAbsent) return undefined;

    // A server that is starting leaves groups out, so only what it says after
    // it is ready counts.
    const ready = await this.shared('/readyz', () => this.readiness());
    if (!(ready ?? hasCrd === false)) {
      throw new ReadFailure(
        'other',
        `The server does not offer ${id}, but /readyz does not say that it is ready`,
      );
    }
    return this.servedVersion(spec, 'after ready');
  }

  private async servedVersion(spec: Sought, round: string) {
    const offered = spec.group
      ? await this.versionsOf(spec.group, round)
      : ['v1'];
    const wanted = spec.versions.filter(version => offered.includes(version));
    const others = offered.filter(version => !wanted.includes(version));

    for (const version of [...wanted, ...others]) {
      const path = apiPath(spec.group, version);
      const answer = await this.get(path, 'APIResourceList', round);
      const serves = listAt(answer, 'resources').some(
        resource => stringAt(resource, 'name') === spec.plural,
      );
      if (!serves) continue;
      if (wanted.includes(version)) return version;
      throw new ReadFailure(
        'other',
        `The server has ${kindId(spec)} as ${version}, but Capstan reads only ${spec.versions.join(', ')}`,
      );
    }
    return undefined;
  }

  private async versionsOf(group: string, round: string): Promise<string[]> {
    const answer = await this.get('/apis', 'APIGroupList', round);
    const groups = listAt(answer, 'groups');
    if (groups.length === 0) throw notKubernetes('an APIGroupList');
    const found = groups.find(one => stringAt(one, 'name') === group);
    return listAt(found, 'versions').flatMap(
      entry => stringAt(entry, 'version') ?? [],
    );
  }

  /** `undefined` where a gateway or RBAC hides the readiness check. */
  private async readiness(): Promise<boolean | undefined> {
    const { api, maxBytes, signal } = this.options;
    const response = await api.open({ path: '/readyz', accept: '*/*', signal });
    const text = await readBody(response, maxBytes);
    if (response.status === 403 || response.status === 404) return undefined;
    return response.status === 200 && text.trim() === 'ok';
  }

  private get(path: string, kind: string, round: string): Promise<unknown> {
    const { api, maxBytes, signal } = this.options;
    return this.shared(`${round} ${path}`, async () => {
      const response = await expectOk(await api.open({ path, signal }));
      const answer = tryParseJson(await readBody(response, maxBytes));
      if (stringAt(answer, 'kind') !== kind) throw notKubernetes(`an ${kind}`);
      return answer;
    });
  }

  /** Sources that ask at the same time share one request. */
  private shared(key: string, ask: () => Promise<unknown>): Promise<unknown> {
    const running = this.inFlight.get(key);
    if (running) return running;
    const started = ask().finally(() => {
      if (this.inFlight.get(key) === started) this.inFlight.delete(key);
    });
    this.inFlight.set(key, started);
    return started;
  }
}
