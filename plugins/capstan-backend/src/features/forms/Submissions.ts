import {
  ConflictError,
  InputError,
  NotAllowedError,
  ServiceUnavailableError,
} from '@backstage/errors';
import type {
  ApplyAccepted,
  FormProposal,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Fields } from '@capstan-gitops/core';
import {
  guessedFields,
  isError,
  reviewResource,
} from '@capstan-gitops/core/forms';
import { askServer } from './askServer';
import { RejectedError } from './cluster';
import type { ComponentTies } from './component';
import type { Deliveries } from './delivery/Deliveries';
import { isChange, type Draft, type Drafts, type Entry } from './Drafts';
import { InvalidEntryError, rejection } from './InvalidEntryError';
import type { Namesakes } from './Namesakes';
import type { OtherTeams } from './OtherTeams';
import { pullRequestOf, type PullRequests } from './PullRequests';
import type { Rights } from './Rights';
import { GitStore } from './stores/GitStore';
import {
  isValidIdentity,
  OvertakenError,
  type Write,
} from './stores/ResourceStore';

const UPDATE_ATTEMPTS = 5;
/** The check before it has asked the remote. */
const JUST_READ_MS = 60_000;

interface SubmissionsParts {
  /** Of this plugin, as callers reach it. */
  baseUrl: string;
  deliveries: Deliveries;
  drafts: Drafts;
  mirror: MirrorService;
  namesakes: Namesakes;
  otherTeams: OtherTeams;
  pullRequests: PullRequests;
  rights: Rights;
  ties: ComponentTies;
}

/** Validates an entry, and writes it where its target's settings say. */
export class Submissions {
  constructor(private readonly parts: SubmissionsParts) {}

  async apply(entry: Entry, isDryRun: boolean): Promise<ApplyAccepted> {
    for (let attempt = 1; ; attempt++) {
      try {
        const accepted = await this.#apply(entry, isDryRun);
        const { deliveries } = this.parts;
        return {
          ...accepted,
          stoppages: await deliveries.ofFile(entry, accepted),
        };
      } catch (error) {
        if (error instanceof RejectedError)
          throw new InvalidEntryError([rejection(error.message)]);
        // A second look may find that an edit has been saved, and needs no more.
        const attempts = entry.version ? 2 : UPDATE_ATTEMPTS;
        const isEdit = entry.update || entry.version;
        if (
          !(error instanceof OvertakenError && isEdit) ||
          attempt === attempts
        )
          throw error;
      }
    }
  }

  /** Writes nothing: the scaffolder's own actions open the pull request. */
  async propose(entry: Entry, isDryRun: boolean): Promise<FormProposal> {
    const { target, settings, store, proposals } = entry.form;
    if (!(store instanceof GitStore) || !settings.git || !proposals)
      throw new InputError(
        `The target ${target.name} does not open pull requests.`,
      );
    const { accepted, write, twin } = await this.#check(entry, false);
    if (twin)
      throw new ConflictError(
        `An open pull request makes this change already: ${twin}`,
      );
    const change = await store.propose(write, 0);
    const branch = proposals.branchFor(write);
    if (!isDryRun) proposals.hold(write, branch);
    return {
      ...accepted,
      ...pullRequestOf(settings.git.url, branch, write, change),
      stoppages: await this.parts.deliveries.ofFile(entry, change),
    };
  }

  async #apply(entry: Entry, isDryRun: boolean): Promise<ApplyAccepted> {
    const { target, store, proposals } = entry.form;
    const { accepted, write, twin } = await this.#check(entry, isDryRun);
    const plan =
      (isDryRun || proposals) && store instanceof GitStore
        ? await store.propose(write, JUST_READ_MS)
        : undefined;
    if (isDryRun) return { ...accepted, dryRun: true, path: plan?.path };

    if (!store)
      throw new ServiceUnavailableError(
        `The target ${target.name} has nowhere to write to. Set capstan.forms.git.url, or directApply for it.`,
      );
    if (!accepted.changed) {
      const { path, version } = write.base ?? {};
      const isRepeat =
        entry.version &&
        entry.version !== version &&
        Object.keys(entry.input).length > 0;
      return {
        ...accepted,
        path,
        version,
        ...(isRepeat && { repeated: true }),
      };
    }
    if (!proposals) return { ...accepted, ...(await store.write(write)) };
    const path = plan?.path;
    if (twin)
      return { ...accepted, path, pullRequestUrl: twin, repeated: true };
    const value = { values: entry.input, version: write.base?.version };
    const pullRequestUrl = await this.parts.pullRequests.open(
      entry.caller,
      target,
      value,
    );
    // Seeing it listed ends the hold on its name.
    await proposals.about(write, 0).catch(() => undefined);
    return {
      ...accepted,
      path,
      pullRequestUrl,
      changed: Boolean(pullRequestUrl),
    };
  }

  /** `twin` is the URL of an open pull request that makes the same edit. */
  async #check(
    entry: Entry,
    isDryRun: boolean,
  ): Promise<{ accepted: ApplyAccepted; write: Write; twin?: string }> {
    const { baseUrl, drafts, namesakes, otherTeams, rights, ties } = this.parts;
    const { target, settings, proposals } = entry.form;
    const draft = await drafts.of(entry, 0);
    const { name, namespace, resource, base, violations } = draft;
    if (draft.outcome === 'invalid') throw new InvalidEntryError(violations);
    if (draft.outcome === 'refused' || !isValidIdentity(target, draft))
      throw new InputError(
        violations.find(isError)?.message ??
          'The name or the namespace is not valid.',
      );
    this.#requireKnownTypes(entry, draft);
    await namesakes.requireFreeName(entry.form, draft, 0);
    await otherTeams.requireFreeComponents(entry, draft);
    const [trespass] = await otherTeams.trespasses(entry, draft);
    if (trespass) throw new NotAllowedError(trespass.message);
    await namesakes.requireNoTakeover(entry.form, draft);
    const open =
      (base && isChange(draft) && (await proposals?.about(draft, 0))) || [];
    const twin = open.find(it => proposals?.isSameChange(it, draft));

    const warnings = [
      ...violations.map(({ message }) => message),
      ...this.#unwatched(draft),
      ...open
        .filter(it => it !== twin)
        .map(({ url }) => `Another open pull request changes it too: ${url}`),
      ...(await askServer(this.parts, entry.form, draft, isDryRun)),
    ];
    const query = namespace && `?namespace=${namespace}`;
    const checkAmong = (instances: Fields[]) => {
      const now = reviewResource(target, resource, {
        ...draft.context,
        instances,
      });
      if (now.violations.some(isError))
        throw new InvalidEntryError(now.violations);
    };
    return {
      accepted: {
        accepted: true,
        name,
        namespace,
        kind: target.kind,
        apiVersion: target.apiVersion,
        pollUrl: `${baseUrl}/v1/resources/${target.name}/${name}${query}`,
        warnings: warnings.length > 0 ? warnings : undefined,
        delivery: settings.delivery,
        entityRef: ties.entityRefOf(resource),
        changed: isChange(draft),
      },
      twin: twin?.url,
      write: {
        name,
        namespace,
        resource,
        base,
        submitter: await rights.submitterOf(entry.caller),
        checkAmong: target.usesInstances ? checkAmong : undefined,
      },
    };
  }

  /** A value of the wrong type would stop the sync of its whole application. */
  #requireKnownTypes({ form }: Entry, { crd, resource, base }: Draft): void {
    const isAwaited =
      crd.state === 'stale' && this.parts.mirror.clusters().length > 0;
    if (crd.complete || !isAwaited) return;
    const keys = guessedFields(form.target, resource, base?.resource);
    if (keys.length > 0)
      throw new ServiceUnavailableError(
        `The type of ${keys.join(', ')} is not known until ${crd.name} can be read. Try again later, or set the type in the Katalog. ${crd.reason}`,
      );
  }

  #unwatched({ crd, namespace }: Draft): string[] {
    const watched = this.parts.mirror
      .clusters()
      .find(it => it.name === crd.cluster)?.namespaces;
    return namespace && watched && !watched.includes(namespace)
      ? [
          `Capstan does not watch the namespace ${namespace} in ${crd.cluster}, so neither its catalog nor its controller will see this resource.`,
        ]
      : [];
  }
}
