import { isSameJson, messageOf } from '@capstan-gitops/core';
import { defineSchemaForm } from '@capstan-gitops/core/forms';
import { targetSettings } from '../../config/forms';
import type { CapstanConfig } from '../../config/readCapstanConfig';
import type {
  FormDocument,
  FormSourceContext,
} from '../../extensions/formSources';
import type { MirrorService } from '../../mirror/types';
import type { KindFacts, KindReading, ListedDefinition } from './KindReader';

/** How long the clusters may take to be supplied before their absence is an error. */
const SUPPLY_MS = 2_000;

/** The facts are stored rather than the form, so that a change of the app-config applies in an outage too. */
interface Known {
  cluster: string;
  facts: KindFacts;
}

export interface ListedFormOptions {
  listed: ListedDefinition;
  /** Shown beside its errors. */
  name: string;
  config: CapstanConfig;
  mirror: Pick<MirrorService, 'clusters' | 'supplierErrors'>;
  context: FormSourceContext;
  read(cluster: string): Promise<KindReading>;
}

/** The form of one entry of `capstan.forms.definitions`, and its last good version. */
export class ListedForm {
  document: FormDocument;
  /** Whether the last reading waited for a cluster's first answer. */
  isWaiting = true;
  readonly #startedAt = performance.now();
  readonly #key: string;
  #known?: Known;
  #isStored = true;
  #running?: Promise<void>;
  #isOutdated = false;

  constructor(private readonly options: ListedFormOptions) {
    const { provider = 'crd', name, version = '' } = options.listed;
    this.#key = `definitions/${provider}/${name}/${version}`;
    this.document = { name: options.name, errors: [] };
  }

  async restore(): Promise<void> {
    const stored = await this.options.context.storage.get(this.#key);
    const known: Known | null = JSON.parse(stored?.bytes.toString() ?? 'null');
    if (known) this.document = this.#load(known, stored?.loadedAt);
    this.#isStored = true;
  }

  /** Calls during a reading cause one more. Never rejects. */
  refresh(): Promise<void> {
    this.#isOutdated = true;
    this.#running ??= (async () => {
      while (this.#isOutdated) {
        await new Promise(setImmediate);
        this.#isOutdated = false;
        await this.#update();
      }
      this.#running = undefined;
    })();
    return this.#running;
  }

  async #update(): Promise<void> {
    const { context, name } = this.options;
    const { cluster, ...reading } = await this.#find().catch(error => ({
      cluster: '',
      state: 'unread' as const,
      reason: messageOf(error),
    }));
    this.isWaiting = reading.state === 'connecting';
    if (reading.state === 'connecting') return;
    const before = this.document;
    if (reading.state === 'found') {
      const loaded = this.#load({ cluster, facts: reading.facts });
      this.document = { ...loaded, readError: reading.trouble };
    } else if (reading.state === 'unread') {
      this.document = { ...before, readError: reading.reason };
    } else {
      // One resource of a kind that is not served would fail the sync of its whole folder.
      if (this.#known) this.#isStored = false;
      this.#known = undefined;
      this.document = { name, errors: [], readError: reading.reason };
    }
    const { loaded, errors, readError } = this.document;
    if (
      loaded !== before.loaded ||
      !isSameJson([errors, readError], [before.errors, before.readError])
    )
      context.changed();
    if (this.#isStored) return;
    this.#isStored = await context.storage.set(this.#key, {
      bytes: Buffer.from(JSON.stringify(this.#known ?? null)),
      loadedAt: loaded?.loadedAt ?? new Date().toISOString(),
    });
  }

  /** Reads the target's cluster, or else the first that has the kind. */
  async #find(): Promise<KindReading & { cluster: string }> {
    const { config, listed, mirror } = this.options;
    const supplied = mirror.clusters().map(it => it.name);
    const unsupplied = (reason: string): KindReading =>
      performance.now() - this.#startedAt < SUPPLY_MS
        ? { state: 'connecting' }
        : { state: 'unread', reason };
    const readIn = async (cluster: string) => ({
      cluster,
      ...(supplied.includes(cluster)
        ? await this.options.read(cluster)
        : unsupplied(`The cluster ${cluster} is not configured`)),
    });
    // The default target is named after the kind, which only a cluster can tell.
    const clusterFor = (facts?: KindFacts) =>
      targetSettings(
        config.forms,
        listed.target ?? facts?.apiTypes.kind.toLowerCase() ?? '',
      ).cluster;

    const named = clusterFor(this.#known?.facts);
    const others = config.forms.targets.flatMap(it => it.cluster ?? []);
    const mayBeElsewhere = !listed.target && !this.#known;
    const candidates = named
      ? [named, ...(mayBeElsewhere ? others : [])]
      : supplied;
    const failures = [];
    for (const cluster of new Set(candidates)) {
      const reading = await readIn(cluster);
      if (reading.state === 'found') {
        const wanted = clusterFor(reading.facts) ?? cluster;
        return wanted === cluster ? reading : readIn(wanted);
      }
      // An outage must not swap the form for another cluster's.
      const isOutage =
        reading.state === 'unread' && cluster === this.#known?.cluster;
      if (isOutage || reading.state === 'connecting') return reading;
      failures.push(reading);
    }
    // A cluster that is no longer supplied is no evidence that the kind is gone.
    const last = this.#known?.cluster;
    if (!named && last && !supplied.includes(last)) return readIn(last);
    const [fault] = named ? [] : mirror.supplierErrors();
    if (fault || failures.length === 0)
      return {
        cluster: '',
        ...unsupplied(fault ?? 'No cluster is configured'),
      };
    return (
      (named ? undefined : failures.find(it => it.state === 'unread')) ??
      failures.find(it => it.state === 'missing' && it.isDefined) ??
      failures[0]
    );
  }

  #load(known: Known, loadedAt = new Date().toISOString()): FormDocument {
    const { config, listed, name } = this.options;
    const { loaded } = this.document;
    if (loaded && isSameJson(known, this.#known))
      return { name, loaded, errors: [] };
    const { managed = [], compositions, ...facts } = known.facts;
    const { show, hide, target, title, description, category, namespace } =
      listed;
    const unknown = show.find(key => !managed.includes(key));
    if (unknown) {
      const message = `${unknown} is not hidden. The hidden fields are: ${managed.join(', ') || 'none'}`;
      return { name, loaded, errors: [{ file: name, key: 'show', message }] };
    }
    // A field that is shown or hidden on request is not asked for a second time.
    const [holder] = compositions?.path ?? [];
    const { errors, ...made } = defineSchemaForm(name, {
      ...facts,
      ...{ hide, target, title, description, category, namespace },
      managed: managed.filter(key => !show.includes(key)),
      compositions: [...show, ...hide].includes(holder)
        ? undefined
        : compositions,
      annotationPrefix: config.workloads.annotationPrefix,
    });
    if (errors.length > 0) return { name, loaded, errors };
    this.#known = known;
    this.#isStored = false;
    return { name, loaded: { ...made, loadedAt }, errors };
  }
}
