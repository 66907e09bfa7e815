import {
  ConflictError,
  InputError,
  ServiceUnavailableError,
} from '@backstage/errors';
import type {
  ApplyAccepted,
  FormProposal,
  FormViolation,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { MirrorService } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { Fields } from '@capstan-gitops/core';
import {
  guessedFields,
  isError,
  reviewResource,
} from '@capstan-gitops/core/forms';
import { isDeepStrictEqual } from 'node:util';
import { describeObject, RejectedError } from './cluster';
import type { ComponentTies } from './component';
import type { Draft, Drafts, Entry } from './Drafts';
import { dryRun, violationsOnInputs } from './dryRun';
import type { Namesakes } from './Namesakes';
import { pullRequestOf, type PullRequests } from './PullRequests';
import type { Rights } from './Rights';
import { GitStore } from './stores/GitStore';
import {
  existsAlready,
  isValidIdentity,
  OvertakenError,
  type Write,
} from './stores/ResourceStore';

const UPDATE_ATTEMPTS = 5;
/** The check before it has asked the remote. */
const JUST_READ_MS = 60_000;

/** The 422 of a form. */
export class InvalidEntryError extends Error {
  override name = 'InvalidEntryError';

  /** Errors come first, as the message repeats the first violation. */
  readonly violations: FormViolation[];

  constructor(violations: FormViolation[]) {
    const errors = violations.filter(isError);
    super(errors[0]?.message);
    this.violations = [...errors, ...violations.filter(it => !isError(it))];
  }
}

const rejection = (message: string): FormViolation => ({
  field: 'spec',
  message,
  severity: 'error',
});

interface SubmissionsParts {
  /** Of this plugin, as callers reach it. */
  baseUrl: string;
  drafts: Drafts;
  mirror: MirrorService;
  namesakes: Namesakes;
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
        return await this.#apply(entry, isDryRun);
      } catch (error) {
        if (error instanceof RejectedError)
          throw new InvalidEntryError([rejection(error.message)]);
        const takesAnyVersion = entry.update && !entry.version;
        if (
          !(error instanceof OvertakenError && takesAnyVersion) ||
          attempt === UPDATE_ATTEMPTS
        )
          throw error;
      }
    }
  }

  /** Writes nothing: the scaffolder's own actions open the pull request. */
  async propose(entry: Entry): Promise<FormProposal> {
    const { target, settings, store } = entry.form;
    if (
      !(store instanceof GitStore) ||
      !settings.git ||
      settings.delivery === 'push'
    )
      throw new InputError(
        `The target ${target.name} does not open pull requests.`,
      );
    const { accepted, write } = await this.#check(entry, false);
    const change = await store.propose(write, 0);
    return {
      ...accepted,
      ...pullRequestOf(settings.git.url, target, write, change),
    };
  }

  async #apply(entry: Entry, isDryRun: boolean): Promise<ApplyAccepted> {
    const { target, settings, store } = entry.form;
    const { accepted, write } = await this.#check(entry, isDryRun);
    const opensPullRequest =
      settings.delivery === 'github' || settings.delivery === 'gitlab';
    const plan =
      (isDryRun || opensPullRequest) && store instanceof GitStore
        ? await store.propose(write, JUST_READ_MS)
        : undefined;
    if (isDryRun) return { ...accepted, dryRun: true, path: plan?.path };

    if (!store)
      throw new ServiceUnavailableError(
        `The target ${target.name} has nowhere to write to. Set capstan.forms.git.url, or directApply for it.`,
      );
    if (!accepted.changed)
      return {
        ...accepted,
        path: write.base?.path,
        version: write.base?.version,
      };
    if (!opensPullRequest)
      return { ...accepted, ...(await store.write(write)) };
    const value = { values: entry.input, version: write.base?.version };
    const pullRequestUrl = await this.parts.pullRequests.open(
      entry.caller,
      target,
      value,
    );
    return { ...accepted, path: plan?.path, pullRequestUrl };
  }

  async #check(
    entry: Entry,
    isDryRun: boolean,
  ): Promise<{ accepted: ApplyAccepted; write: Write }> {
    const { baseUrl, drafts, rights, ties } = this.parts;
    const { target, settings } = entry.form;
    const draft = await drafts.of(entry, 0);
    const { name, namespace, resource, base, violations } = draft;
    if (draft.outcome === 'invalid') throw new InvalidEntryError(violations);
    if (draft.outcome === 'refused' || !isValidIdentity(target, draft))
      throw new InputError(
        violations.find(isError)?.message ??
          'The name or the namespace is not valid.',
      );
    this.#requireKnownTypes(entry, draft);
    await this.#requireUnused(entry, draft);

    const warnings = [
      ...violations.map(({ message }) => message),
      ...this.#unwatched(draft),
      ...(await this.#askServer(entry, draft, isDryRun)),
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
        changed: !isDeepStrictEqual(
          base?.resource,
          JSON.parse(JSON.stringify(resource)),
        ),
      },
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

  async #requireUnused({ form }: Entry, draft: Draft): Promise<void> {
    const found = !draft.base && (await form.store?.find(draft, 0));
    if (found) throw existsAlready(form.target, found);
    const takeover = await this.parts.namesakes.takeover(form, draft);
    if (takeover) throw new ConflictError(takeover);
  }

  /** Throws what the API server refuses, and gives warnings of what it could not judge. */
  async #askServer(
    { form }: Entry,
    draft: Draft,
    isDryRun: boolean,
  ): Promise<string[]> {
    const { crd } = draft;
    const { mirror, namesakes } = this.parts;
    const warnings = crd.complete
      ? []
      : [
          `The CRD's types, defaults and bounds were not applied: ${crd.reason}`,
        ];
    // A commit does not wait for a cluster that is known not to answer.
    if (crd.state === 'stale' && !isDryRun)
      return [
        ...warnings,
        `No dry run was made: ${crd.reason}`,
        ...(await namesakes.warnings(draft, [])),
      ];

    const objects = [draft.resource, ...draft.children.map(it => it.object)];
    const verdicts = await dryRun(mirror, crd.cluster, form.target, objects);
    const rejections = violationsOnInputs(form.target, verdicts[0]);
    const isExplained =
      rejections.length === verdicts[0].causes?.length && rejections.length > 0;
    verdicts.forEach(({ state, message }, index) => {
      const subject = describeObject(objects[index]);
      if (index === 0 && isExplained) return;
      if (state === 'rejected')
        rejections.push(rejection(`${subject}: ${message}`));
      else if (state !== 'passed' && isDryRun)
        warnings.push(`${subject} had no dry run. ${message}`);
    });
    if (rejections.length > 0)
      throw new InvalidEntryError([...rejections, ...draft.violations]);
    return [...warnings, ...(await namesakes.warnings(draft, verdicts))];
  }
}
