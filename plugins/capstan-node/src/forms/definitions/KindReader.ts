import { isCurrent } from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  compareText,
  crdPath,
  findCondition,
  listAt,
  messageAt,
  stringAt,
  typedControllerOf,
  valueAt,
  type KubeObject,
} from '@capstan-gitops/core';
import type { SchemaFormDefinition } from '@capstan-gitops/core/forms';
import type { FormsConfig } from '../../config/forms';
import type {
  CompositionDefinition,
  CompositionProvider,
  DefinitionForm,
} from '../../extensions/compositionProviders';
import { readObject } from '../../mirror/readObject';
import type { MirroredKind, MirrorService } from '../../mirror/types';

export type ListedDefinition = FormsConfig['definitions'][number];

/** What a cluster says of a listed kind. Plain JSON. */
export type KindFacts = Pick<
  SchemaFormDefinition,
  | 'apiTypes'
  | 'namespaced'
  | 'schema'
  | 'written'
  | 'managed'
  | 'compositions'
  | 'isInstance'
>;

export type KindReading =
  /** `trouble` does not stop the form, but may stop what it makes. */
  | { state: 'found'; facts: KindFacts; trouble?: string }
  /** The cluster is known not to serve the kind. */
  | { state: 'missing'; reason: string; isDefined?: boolean }
  | { state: 'unread'; reason: string }
  | { state: 'connecting' };

/** A provider, and the watches that its forms need. */
export interface Tool {
  provider: CompositionProvider;
  definitions: MirroredKind<CompositionDefinition & { form?: DefinitionForm }>;
  compositions?: MirroredKind<
    KubeObject & { implements: { apiVersion?: string; kind?: string } }
  >;
}

/** Says why a kind's objects in a cluster may not be the present ones. */
function doubtAbout(
  kind: MirroredKind<KubeObject>,
  cluster: string,
): Extract<KindReading, { state: 'unread' | 'connecting' }> | undefined {
  const source = kind.sourceOf(cluster, '');
  if (source && isCurrent(source)) return undefined;
  if (source?.connecting) return { state: 'connecting' };
  const why = source ? (source.reason ?? source.state) : 'it is not watched';
  const reason = `The list of ${kind.spec.plural} in ${cluster} cannot be read: ${why}`;
  return { state: 'unread', reason };
}

/** Reads the kind that one entry of the app-config names. */
export class KindReader {
  readonly #crds = new Map<string, { version: string; crd: unknown }>();

  constructor(
    private readonly listed: ListedDefinition,
    private readonly mirror: MirrorService,
    private readonly providers: () => CompositionProvider[],
  ) {}

  read(cluster: string, tool?: Tool): Promise<KindReading> {
    return tool
      ? this.#readDefined(cluster, tool)
      : this.#readCrd(cluster, this.listed.name, this.listed.version);
  }

  async #readDefined(cluster: string, tool: Tool): Promise<KindReading> {
    const { name } = this.listed;
    const doubt = doubtAbout(tool.definitions, cluster);
    if (doubt) return doubt;
    const definition = tool.definitions.get(cluster, '', name);
    if (!definition) {
      const reason = `${cluster} has no ${tool.definitions.spec.kind} of this name`;
      return { state: 'missing', reason };
    }
    const { health, message, phase } = definition.verdict;
    const trouble =
      health === 'healthy'
        ? undefined
        : `It is not ready in ${cluster}: ${message ?? phase ?? 'its controller has not taken it up'}`;
    const reading = await this.#readGenerated(cluster, definition);
    if (reading.state === 'missing')
      return { ...reading, reason: trouble ?? reading.reason, isDefined: true };
    if (reading.state !== 'found') return reading;

    const { schemas, choice } = definition.form ?? {};
    const facts = {
      ...reading.facts,
      written: valueAt(schemas, reading.facts.apiTypes.version),
      isInstance: true,
    };
    if (!choice || !tool.compositions) return { ...reading, facts, trouble };
    const unlisted = doubtAbout(tool.compositions, cluster);
    // Only a refusal lasts. Otherwise the choice would come and go with the watch.
    const isRefused =
      tool.compositions.sourceOf(cluster, '')?.state === 'forbidden';
    if (unlisted && !(isRefused && unlisted.state === 'unread'))
      return unlisted;
    const names = [...tool.compositions.entries(cluster)]
      .map(it => it.object)
      .filter(it => it.implements.apiVersion === choice.of.apiVersion)
      .filter(it => it.implements.kind === choice.of.kind)
      .map(it => it.name)
      .sort(compareText);
    const compositions = { names, path: choice.path, default: choice.default };
    return {
      state: 'found',
      facts: { ...facts, compositions },
      trouble:
        trouble ?? (unlisted?.state === 'unread' ? unlisted.reason : undefined),
    };
  }

  async #readGenerated(
    cluster: string,
    { uid, kinds: [kind] }: CompositionDefinition,
  ): Promise<KindReading> {
    if (!kind) return { state: 'missing', reason: 'It defines no served kind' };
    const version = this.listed.version ?? kind.versions[0];
    const read = (name: string) =>
      this.#readCrd(cluster, name, version, { uid, kind: kind.kind });
    if (kind.plural) return read(`${kind.plural}.${kind.group}`);

    const crds = this.mirror.crds();
    const doubt = doubtAbout(crds, cluster);
    if (doubt) return doubt;
    const marks = Object.entries(kind.crdLabels ?? {});
    for (const name of [...crds.names(cluster, '')]) {
      if (name.slice(name.indexOf('.') + 1) !== kind.group) continue;
      const labels = crds.get(cluster, '', name)?.labels;
      if (!marks.every(([key, value]) => labels?.[key] === value)) continue;
      // The CRD of a kind that the definition once had may still be there.
      const reading = await read(name);
      if (reading.state !== 'missing') return reading;
    }
    const reason = `${cluster} has no CRD of it that serves ${kind.kind} in ${version}`;
    return { state: 'missing', reason };
  }

  async #readCrd(
    cluster: string,
    name: string,
    version: string | undefined,
    definition?: { uid?: string; kind: string },
  ): Promise<KindReading> {
    const fetched = await this.#fetch(cluster, name);
    if ('state' in fetched) return fetched;
    const { crd } = fetched;
    const missing = (what: string): KindReading => ({
      state: 'missing',
      reason: `The CRD ${name} in ${cluster} ${what}`,
      isDefined: true,
    });
    const kind = stringAt(crd, 'spec', 'names', 'kind') ?? '';
    if (definition && definition.kind !== kind)
      return missing(`defines ${kind}`);
    const maker = typedControllerOf(crd);
    if (definition && maker && maker.uid !== definition.uid)
      return missing(`belongs to the ${maker.kind} ${maker.name}`);
    const refusal = findCondition(crd, 'Established', 'False');
    if (refusal)
      return missing(`is not established: ${messageAt(refusal, 'message')}`);
    const served = listAt(crd, 'spec', 'versions').filter(it =>
      valueAt(it, 'served'),
    );
    const chosen = version
      ? served.find(it => stringAt(it, 'name') === version)
      : (served.find(it => valueAt(it, 'storage')) ?? served.at(-1));
    if (!chosen) {
      const others = served.map(it => stringAt(it, 'name')).join(', ');
      return missing(
        others ? `serves ${others}, not ${version}` : 'serves no version',
      );
    }
    const managed = this.providers().flatMap(
      it => it.forms?.managedFields(crd) ?? [],
    );
    const facts = {
      apiTypes: {
        group: stringAt(crd, 'spec', 'group') ?? '',
        version: stringAt(chosen, 'name') ?? '',
        kind,
        plural: stringAt(crd, 'spec', 'names', 'plural') ?? '',
      },
      namespaced: stringAt(crd, 'spec', 'scope') !== 'Cluster',
      schema: valueAt(chosen, 'schema', 'openAPIV3Schema'),
      managed,
      isInstance: false,
    };
    return { state: 'found', facts };
  }

  /** The watch of CRDs has only their metadata, which says when to read one again. */
  async #fetch(
    cluster: string,
    name: string,
  ): Promise<{ crd: unknown } | KindReading> {
    const crds = this.mirror.crds();
    const key = `${cluster}/${name}`;
    const doubt = doubtAbout(crds, cluster);
    if (doubt?.state === 'connecting') return doubt;
    const absent = {
      state: 'missing',
      reason: `The CRD ${name} is not installed in ${cluster}`,
    } as const;
    if (!doubt && !crds.has(cluster, '', name)) return absent;
    const version = crds.get(cluster, '', name)?.resourceVersion;
    const known = this.#crds.get(key);
    if (!doubt && known && known.version === version) return known;

    const read = await readObject(this.mirror, cluster, crdPath(name), raw => ({
      metadata: { ownerReferences: listAt(raw, 'metadata', 'ownerReferences') },
      spec: valueAt(raw, 'spec'),
      status: valueAt(raw, 'status'),
    }));
    if (!read.ok) {
      const reason = `The CRD ${name} in ${cluster} cannot be read: ${read.reason}`;
      return read.status === 404 ? absent : { state: 'unread', reason };
    }
    if (version) this.#crds.set(key, { version, crd: read.value });
    return { crd: read.value };
  }
}
