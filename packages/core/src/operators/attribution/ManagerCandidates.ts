import type { Evidence } from '@capstan-gitops/backstage-plugin-capstan-common';
import { getOrCreate } from '../../collections/getOrCreate';
import { SetMap } from '../../collections';
import { equalTo, matchesSelector, pathOf } from '../../kubernetes';
import type { CrdSummary } from '../kinds/crds';
import type { AccountBinding, WriterRole } from '../kinds/roles';
import {
  hookNames,
  type WebhookClient,
  type WebhookConfiguration,
} from '../kinds/webhooks';
import type { ClusterEvidence, KindedWorkload } from './model';

/** A workload that may run a CRD, and the evidence for that. */
export interface Candidate extends Evidence {
  workload: KindedWorkload;
  /** Among candidates with one type of evidence, the lowest wins. */
  rank: number;
  /** Whether only an administrator could have arranged it, and only for this purpose. */
  isDecisive?: boolean;
}

/** A ServiceAccount that may write a CRD's status. */
export interface Grant {
  /** `namespace/name`. */
  account: string;
  binding: AccountBinding;
  roleName: string;
  /** What the role allows, such as `write its status`. */
  right: string;
  /** The lowest rank is the strongest. */
  rank: number;
}

const POLICY_ENGINE = /kyverno|gatekeeper|kubewarden|jspolicy/;
const PRODUCT_LABELS = ['app.kubernetes.io/part-of', 'app.kubernetes.io/name'];
const INSTANCE_LABEL = 'app.kubernetes.io/instance';
const ROLE_MATCHES = [
  'write its status',
  'write all of its group',
  'write its instances',
];

const describe = (workload: KindedWorkload) =>
  `${workload.kind} ${pathOf(workload)}`;

/** Whether a hook is the CRD's own. A policy engine's hooks name other operators' CRDs too. */
export function isHookFor(
  configuration: string,
  hook: WebhookConfiguration['hooks'][number],
  crd: CrdSummary,
): boolean {
  if (!hookNames(hook, crd)) return false;
  const names = `${configuration} ${hook.client.service?.name}`;
  const engine = POLICY_ENGINE.exec(names)?.[0];
  return engine === undefined || crd.group.includes(engine);
}

/** The workloads whose pods a webhook's Service selects. */
export function workloadsBehind(
  { service }: WebhookClient,
  evidence: ClusterEvidence,
): KindedWorkload[] {
  const found = service && evidence.service(service.namespace, service.name);
  const selector = equalTo(found?.declaration.selector ?? {});
  if (!service || selector.length === 0) return [];
  return evidence
    .workloads({ namespace: service.namespace })
    .filter(({ declaration }) =>
      matchesSelector(selector, declaration.podLabels),
    );
}

/** An index into ROLE_MATCHES, or -1. */
function roleMatch(role: WriterRole, crd: CrdSummary): number {
  const names = role.writes
    .filter(({ groups }) => groups.includes(crd.group))
    .flatMap(({ resources }) => resources);
  return [
    names.includes(`${crd.plural}/status`),
    names.includes('*') || names.includes('*/status'),
    !crd.hasStatus && names.includes(crd.plural),
  ].indexOf(true);
}

/** Finds the workloads that may run a CRD that no package owns. */
export class ManagerCandidates {
  readonly #rolesByGroup = new SetMap<WriterRole>();
  readonly #bindingsByRole = new SetMap<AccountBinding>();
  readonly #found = new Map<string, KindedWorkload[]>();
  readonly #behind = new Map<string, KindedWorkload[]>();

  constructor(readonly evidence: ClusterEvidence) {
    for (const role of evidence.roles) {
      for (const group of role.writes.flatMap(rule => rule.groups))
        this.#rolesByGroup.add(group, role);
    }
    for (const binding of evidence.bindings)
      this.#bindingsByRole.add(binding.role, binding);
  }

  /** One list for each type of evidence, strongest first. */
  *about(crd: CrdSummary): Iterable<Candidate[]> {
    yield [...this.#statusWriters(crd)];
    yield this.#conversion(crd);
    yield [...this.#admission(crd)];
    yield this.#helm(crd);
    yield this.#labels(crd);
  }

  *grants(crd: CrdSummary): Iterable<Grant> {
    for (const role of this.#rolesByGroup.get(crd.group)) {
      const match = roleMatch(role, crd);
      if (match < 0) continue;
      const roleName = `${role.namespace ? 'Role' : 'ClusterRole'} ${pathOf(role)}`;
      for (const binding of this.#bindingsByRole.get(pathOf(role))) {
        const rank = 2 * match + Number(binding.namespace !== '');
        const right = ROLE_MATCHES[match];
        for (const account of binding.accounts)
          yield { account, binding, roleName, right, rank };
      }
    }
  }

  /** The namespaces of the Services behind a CRD's webhooks. */
  hookNamespaces(crd: CrdSummary): string[] {
    const clients = this.#hooksFor(crd).map(it => it.client);
    return [crd.conversion, ...clients].flatMap(
      client => client?.service?.namespace ?? [],
    );
  }

  *#statusWriters(crd: CrdSummary): Iterable<Candidate> {
    for (const { account, roleName, right, rank } of this.grants(crd)) {
      for (const workload of this.#runningAs(account)) {
        const detail = `${roleName} lets ${describe(workload)} ${right}.`;
        const isDecisive = rank === 0;
        yield { workload, type: 'status-writer', detail, rank, isDecisive };
      }
    }
  }

  #conversion({ conversion }: CrdSummary): Candidate[] {
    return (conversion ? this.#serving(conversion) : []).map(workload => ({
      workload,
      type: 'conversion-webhook',
      detail: `${describe(workload)} serves its conversion webhook.`,
      rank: 0,
      isDecisive: true,
    }));
  }

  #hooksFor(crd: CrdSummary) {
    return this.evidence.webhooks.flatMap(({ name, hooks }) =>
      hooks.filter(hook => isHookFor(name, hook, crd)),
    );
  }

  *#admission(crd: CrdSummary): Iterable<Candidate> {
    for (const hook of this.#hooksFor(crd)) {
      for (const workload of this.#serving(hook.client)) {
        const detail = `${describe(workload)} serves its ${hook.type} webhook ${hook.name}.`;
        // Policies validate what is not theirs more often than they change it.
        const rank = Number(hook.type === 'validating');
        yield { workload, type: 'admission-webhook', detail, rank };
      }
    }
  }

  #helm({ helmRelease }: CrdSummary): Candidate[] {
    return (helmRelease ? this.#find({}) : [])
      .filter(it => it.runtime?.helmRelease === helmRelease)
      .map(workload => ({
        workload,
        type: 'helm',
        detail: `The Helm release ${helmRelease} holds both it and ${describe(workload)}.`,
        // Anyone can copy a release's annotations into another namespace.
        rank: Number(!helmRelease?.startsWith(`${workload.namespace}/`)),
      }));
  }

  #labels({ labels }: CrdSummary): Candidate[] {
    const isSameInstance = ({ declaration }: KindedWorkload) =>
      declaration.labels[INSTANCE_LABEL] === labels[INSTANCE_LABEL];
    return PRODUCT_LABELS.flatMap(key =>
      (labels[key] ? this.#find({ labels: { [key]: labels[key] } }) : []).map(
        workload => ({
          workload,
          type: 'labels',
          detail: `Both it and ${describe(workload)} have the label ${key}=${labels[key]}.`,
          rank: Number(!isSameInstance(workload)),
        }),
      ),
    );
  }

  #runningAs(account: string): KindedWorkload[] {
    const [namespace, name] = account.split('/');
    return this.#find({ namespace }).filter(
      ({ runtime }) => (runtime?.serviceAccount ?? 'default') === name,
    );
  }

  #find(where: Parameters<ClusterEvidence['workloads']>[0]): KindedWorkload[] {
    return getOrCreate(this.#found, JSON.stringify(where), () =>
      // An agent on every node may write status, but is not the operator.
      this.evidence.workloads(where).filter(it => it.kind !== 'DaemonSet'),
    );
  }

  #serving(client: WebhookClient): KindedWorkload[] {
    const key = client.service ? pathOf(client.service) : '';
    return getOrCreate(this.#behind, key, () =>
      workloadsBehind(client, this.evidence),
    );
  }
}
