import {
  InputError,
  NotAllowedError,
  NotFoundError,
  ServiceUnavailableError,
} from '@backstage/errors';
import type {
  RetirementAccepted,
  RetirementPlan,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  refusalToEdit,
  refusalToRetire,
  submitterOf,
  type Caller,
} from '../access';
import { isDeleting } from '../controller/objects';
import type { FormContext } from '../delivery/DeliveryChecks';
import type { ServedForm } from '../Forms';
import {
  describeResource,
  identityInVersion,
  isValidIdentity,
  type Identity,
} from '../stores/ResourceStore';
import { ClusterRemover } from './ClusterRemover';
import { consequencesOf, withChildren } from './consequences';
import { GitRemover } from './GitRemover';
import { changedSinceSeen, type Remover } from './Remover';

/** Each keeps what it has read of its repository. */
const removers = new WeakMap<ServedForm, Remover>();

function removerOf(services: FormContext, form: ServedForm): Remover {
  const { git, cluster } = form.settings;
  if (!form.store)
    throw new ServiceUnavailableError(
      `The target ${form.target.name} writes nowhere, so it has nothing to retire.`,
    );
  const remover =
    removers.get(form) ??
    (git
      ? new GitRemover(services, form, git)
      : new ClusterRemover(services, form, cluster!));
  removers.set(form, remover);
  return remover;
}

/** Throws unless the caller may retire the resource, if there is one. */
async function admit(
  services: FormContext,
  caller: Caller,
  name: string,
  identity: Identity,
) {
  const form = await services.forms.named(name);
  const { target, settings } = form;
  const lack = await refusalToRetire(services, caller.credentials, target);
  if (lack) throw new NotAllowedError(lack);
  if (!isValidIdentity(target, identity))
    throw new InputError(
      `Expected the name${target.namespaced ? ' and the namespace' : ''} of a ${target.kind}, or its version as Capstan gave it.`,
    );
  const remover = removerOf(services, form);
  const found = await remover.find(identity);
  const refusal = found && (await refusalToEdit(services, caller, form, found));
  if (refusal) throw new NotAllowedError(refusal);
  const delivery = settings.delivery ?? 'push';
  const subject = { kind: target.kind, ...identity, delivery };
  return { form, remover, found, subject };
}

export async function planRetirement(
  services: FormContext,
  caller: Caller,
  target: string,
  identity: Identity,
): Promise<RetirementPlan> {
  const { form, remover, found, subject } = await admit(
    services,
    caller,
    target,
    identity,
  );
  if (!found)
    throw new NotFoundError(
      `There is no ${describeResource(form.target, identity)}. It may have been retired already.`,
    );
  const retiring = withChildren(services, form, found);
  const [preview, rest, stoppages] = await Promise.all([
    remover.preview(retiring),
    consequencesOf(services, caller, form, retiring),
    services.deliveries.ofFile({ form, caller }, found),
  ]);
  // A fault of its own file goes with it.
  const stopped = (stoppages ?? [])
    .filter(it => it.file !== found.path)
    .map(
      it =>
        `Delivery has stopped, so nothing is pruned for now. ${it.file}: ${it.message}`,
    );
  return {
    ...subject,
    ...preview,
    ...rest,
    target: form.target.name,
    version: found.version,
    warnings: [...stopped.slice(0, 1), ...preview.warnings, ...rest.warnings],
  };
}

export async function retire(
  services: FormContext,
  caller: Caller,
  request: { target: string; version: string; isDryRun: boolean },
): Promise<RetirementAccepted> {
  const { version, isDryRun } = request;
  const identity = identityInVersion(version);
  const { form, remover, found, subject } = await admit(
    services,
    caller,
    request.target,
    identity,
  );
  const query = identity.namespace && `?namespace=${identity.namespace}`;
  const accepted = {
    accepted: true,
    ...subject,
    pollUrl: `${services.baseUrl}/v1/resources/${form.target.name}/${identity.name}${query}`,
    dryRun: isDryRun || undefined,
  } as const;
  if (!found) return { ...accepted, repeated: true };
  // A controller may change what it is deleting.
  if (isDeleting(found.resource) && !found.path)
    return { ...accepted, repeated: true };
  if (found.version !== version) throw changedSinceSeen(form.target, found);
  const by = await submitterOf(services, caller);
  const retiring = withChildren(services, form, found);
  const removed = await remover.remove(retiring, by, isDryRun);
  if (!isDryRun) services.subscriptions.changed('forms');
  return { ...accepted, ...removed };
}
