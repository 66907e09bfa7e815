import { posix } from 'node:path';
import type { BackstageCredentials } from '@backstage/backend-plugin-api';
import { ConflictError, toError } from '@backstage/errors';
import type {
  DeliveryState,
  KatalogProblem,
  KatalogStatus,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  targetSettings,
  type FolderFailure,
  type GitSettings,
} from '@capstan-gitops/backstage-plugin-capstan-node';
import { firstOfEach, identityOf, type Fields } from '@capstan-gitops/core';
import type { Ownership } from '../../../ownership/Visibility';
import { describeObject } from '../cluster';
import type { Draft, Entry } from '../drafts';
import type { ServedForm } from '../Forms';
import { namespaceOwners } from '../namespaces';
import type { FormServices } from '../services';
import { withTimeout } from '../../../utils/withTimeout';
import { FolderCheck, type DeliveryProblem } from './FolderCheck';
import { isOnBranch } from './isOnBranch';

const MAX_AGE_MS = 5_000;
/** A form must open while its repository is down. */
const MAX_WAIT_MS = 3_000;
const MAX_PROBLEMS = 50;

/** Whether a path of a repository is the other, or lies under it. */
const liesIn = (path: string, folder: string): boolean =>
  posix.join('/', path, '/').startsWith(posix.join('/', folder, '/'));

const keyOf = ({ url, branch, folder }: GitSettings) =>
  JSON.stringify([url, branch, folder]);

function stateOf(found: DeliveryProblem[], unchecked: string[]): DeliveryState {
  const all = found.map(({ file, line, key, message }) => ({
    file,
    line,
    key,
    message,
  }));
  const distinct = firstOfEach(all, it => JSON.stringify(it));
  const stoppages = distinct.slice(0, MAX_PROBLEMS);
  const rest = distinct.slice(MAX_PROBLEMS);
  if (rest.length > 0)
    stoppages.push({
      ...rest[0],
      message: `${rest[0].message} (and ${rest.length - 1} more)`,
    });
  return { stoppages, unchecked: [...new Set(unchecked)] };
}

/** What the routes of forms are given. */
export type FormContext = FormServices & { deliveries: DeliveryChecks };

/** Says what keeps the forms' resources from reaching a cluster. */
export class DeliveryChecks {
  readonly #checks = new Map<string, FolderCheck>();

  constructor(private readonly parts: FormServices) {}

  async ofForm(
    credentials: BackstageCredentials,
    form: ServedForm,
  ): Promise<DeliveryState> {
    const { stoppages, unchecked } = await this.#ofForm(form);
    const { git } = form.settings;
    // A provider's message would repeat the others.
    const found =
      git && stoppages.length === 0 ? this.#reported(git) : stoppages;
    return this.#stateFor(credentials, found, unchecked);
  }

  /** For one resource that has just been written, whose own faults a provider may still report. */
  async ofFile(
    { form, caller }: Pick<Entry, 'form' | 'caller'>,
    { path }: { path?: string },
  ): Promise<KatalogProblem[] | undefined> {
    const { git } = form.settings;
    if (!git || !path) return undefined;
    const { stoppages } = await this.#ofForm(form);
    const file = posix.basename(path);
    const reported = this.#reported(git).filter(
      it => liesIn(path, it.file) && !it.message.includes(file),
    );
    const found = stoppages.length > 0 ? stoppages : reported;
    const state = await this.#stateFor(caller.credentials, found);
    return state.stoppages.length > 0 ? state.stoppages : undefined;
  }

  /** Gives the problems of resources that no Katalog matches, and that therefore no form lists. */
  async ofOrphans(
    credentials: BackstageCredentials,
    isWanted: (resource: Fields) => boolean,
  ): Promise<KatalogProblem[]> {
    const served = await this.parts.forms.all();
    const found = await Promise.all([
      ...served.map(async ({ settings: { git } }) =>
        git ? (await this.#attempt(git)).stoppages : [],
      ),
      this.#abandoned(served),
    ]);
    const own = found.flat().filter(it => it.orphan && isWanted(it.orphan));
    return (await this.#stateFor(credentials, own)).stoppages;
  }

  async ofKatalogs(
    credentials: BackstageCredentials,
  ): Promise<KatalogStatus[]> {
    const { forms, formIndex } = this.parts;
    const served = await forms.all();
    const [states, abandoned] = await Promise.all([
      Promise.all(served.map(form => this.ofForm(credentials, form))),
      this.#abandoned(served),
    ]);
    const shown = await redactProblems(this.parts, credentials, abandoned);
    return formIndex.statuses().map(status => {
      const own = states.filter(
        (_, at) => served[at].target.file === status.file,
      );
      const left = shown.filter(
        (_, at) => (abandoned[at].target?.file ?? status.file) === status.file,
      );
      return {
        ...status,
        ...stateOf(
          [...own.flatMap(it => it.stoppages), ...left],
          own.flatMap(it => it.unchecked),
        ),
      };
    });
  }

  /** Refuses a draft that would itself stop delivery. */
  async requireDeliverable(form: ServedForm, draft: Draft): Promise<void> {
    const { git } = form.settings;
    if (!git) return;
    const { stoppages, parentOf } = await this.#run(git);
    const orphan = stoppages.find(it => it.orphan && it.target === form.target);
    if (orphan && !draft.base)
      throw new ConflictError(
        `This form takes nothing new until its Katalog is put right, or the resources that it no longer matches are.`,
      );
    for (const { object } of draft.children) {
      const other = parentOf(object);
      if (other && other.file !== draft.base?.path)
        throw new ConflictError(
          `${describeObject(object)} belongs to ${other.subject}, in ${other.file}. Choose another name.`,
        );
    }
  }

  #reported(git: GitSettings): DeliveryProblem[] {
    return reportedProblems(this.parts.deliveryFailures(), git);
  }

  async #stateFor(
    credentials: BackstageCredentials,
    found: DeliveryProblem[],
    unchecked: string[] = [],
  ): Promise<DeliveryState> {
    const shown = await redactProblems(this.parts, credentials, found);
    return stateOf(shown, unchecked);
  }

  async #ofForm({ crd, settings, target }: ServedForm) {
    const { git, delivery } = settings;
    if (delivery === 'apply') {
      const { state, reason = '' } = (await crd.get()).crd;
      const { file, line, key } = target;
      const stoppage = { file, line, key: `${key}.apiTypes`, message: reason };
      return {
        stoppages: state === 'not-installed' ? [stoppage] : [],
        unchecked: state === 'stale' ? [reason] : [],
      };
    }
    if (!git) return { stoppages: [], unchecked: [] };
    const { stoppages, unchecked } = await this.#attempt(git);
    const faults = target.isFromKatalog
      ? this.parts.formIndex.errorsOf(target.file)
      : [];
    return { stoppages: [...faults, ...stoppages], unchecked };
  }

  /** Resources left in a configured folder to which no form writes any more. */
  async #abandoned(served: ServedForm[]): Promise<DeliveryProblem[]> {
    const { config, formIndex } = this.parts;
    // Without its Katalog loaded, every resource would seem to be left over.
    const statuses = formIndex.statuses();
    if (statuses.length === 0 || statuses.some(it => it.state === 'failed'))
      return [];
    const inUse = served.flatMap(({ settings }) =>
      settings.git ? keyOf(settings.git) : [],
    );
    // No target has the empty name, so it gets the settings of all forms.
    const checks = ['', ...config.forms.targets.map(it => it.target)]
      .flatMap(name => targetSettings(config.forms, name).git ?? [])
      .filter(git => !inUse.includes(keyOf(git)))
      .map(git => this.#attempt(git));
    return (await Promise.all(checks))
      .flatMap(it => it.stoppages)
      .filter(it => it.orphan);
  }

  async #attempt(git: GitSettings) {
    const failed = (reason: string) => ({ stoppages: [], unchecked: [reason] });
    const run = this.#run(git).catch(error => failed(toError(error).message));
    return (
      (await withTimeout(MAX_WAIT_MS, run)) ??
      failed(`The repository ${git.url} has not answered yet.`)
    );
  }

  #run(git: GitSettings) {
    const { config, forms, formIndex } = this.parts;
    const targets = formIndex.targets();
    const { annotationPrefix } = config.workloads;
    const known = this.#checks.get(keyOf(git));
    const check =
      known?.targets === targets
        ? known
        : new FolderCheck(git.folder, targets, annotationPrefix);
    this.#checks.set(keyOf(git), check);
    return forms
      .remoteOf(git)
      .read(MAX_AGE_MS, snapshot => check.run(snapshot));
  }
}

/**
 * The delivery providers' failures that concern a form's folder. They cover
 * causes outside the Katalog. Each one's `file` is the path that its provider follows.
 */
export function reportedProblems(
  failures: FolderFailure[],
  git: GitSettings,
): DeliveryProblem[] {
  const { folder } = git;
  return failures
    .filter(isOnBranch(git))
    .filter(
      ({ path, isRecursive }) =>
        liesIn(path, folder) || (isRecursive && liesIn(folder, path)),
    )
    .map(({ path: file, message }) => ({ file, folder, message }));
}

const WITHHELD =
  'Something here is at fault that you may not read. Its team, or the platform team, can see what.';

/** Everyone learns that delivery has stopped, but not what another team wrote. */
async function redactProblems(
  services: FormServices,
  credentials: BackstageCredentials,
  stoppages: DeliveryProblem[],
): Promise<DeliveryProblem[]> {
  if (!stoppages.some(it => it.folder !== undefined)) return stoppages;
  const ownerships = await Promise.all(
    stoppages.map(it => ownershipOf(services, it)),
  );
  const scope = await services.visibility.scopeOver(credentials, ownerships);
  return stoppages.map((it, index) =>
    it.folder === undefined || scope.sees(ownerships[index])
      ? it
      : { file: it.folder || '.', message: WITHHELD },
  );
}

/** Ignores the component that the resource names, which may be another team's. */
async function ownershipOf(
  services: FormServices,
  { resource }: DeliveryProblem,
): Promise<Ownership> {
  if (!resource) return {};
  const { namespace } = identityOf(resource);
  // If the catalog cannot be read, the problem is shown to fewer people.
  const others = await namespaceOwners(services, namespace).catch(() => []);
  const own = services.componentAnnotations.ownerOf(resource);
  return { owners: [own, ...others] };
}
