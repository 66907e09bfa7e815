import {
  clusterKindNamed,
  identityOf,
  listAt,
  stringAt,
  stringMapAt,
  stringsAt,
  valueAt,
  type KindSpec,
  type KubeObject,
} from '../../kubernetes';

const MAX_CA_BUNDLE_LENGTH = 32 * 1024;

export type WebhookClient = ReturnType<typeof webhookClientOf>;
export type AdmissionHook = ReturnType<typeof admissionHookOf>;
type HookType = 'defaulting' | 'validating';

export interface WebhookConfiguration extends KubeObject {
  hooks: (AdmissionHook & { client: WebhookClient })[];
}

export function webhookClientOf(config: unknown) {
  const { namespace, name } = stringMapAt(config, 'service');

  return {
    service: namespace && name ? { namespace, name } : undefined,
    /** The host of its URL. The other parts are dropped, as they may hold a token. */
    host: URL.parse(stringAt(config, 'url') ?? '')?.host,
    /** PEM certificates in base64. */
    caBundle: stringAt(config, 'caBundle')?.slice(0, MAX_CA_BUNDLE_LENGTH),
  };
}

export function admissionHookOf(
  raw: unknown,
  type: HookType,
  nameField: string,
) {
  const ignoresFailure = stringAt(raw, 'failurePolicy') === 'Ignore';
  return {
    name: stringAt(raw, nameField) ?? '',
    type,
    failurePolicy: ignoresFailure ? ('Ignore' as const) : ('Fail' as const),
    rules: listAt(raw, 'rules').map(rule => ({
      groups: stringsAt(rule, 'apiGroups'),
      resources: stringsAt(rule, 'resources'),
    })),
  };
}

/** Whether a hook is meant for a CRD. A hook for all groups does not count. */
export function hookNames(
  { rules }: AdmissionHook,
  { group, plural }: { group: string; plural: string },
): boolean {
  return rules.some(
    ({ groups, resources }) =>
      groups.includes(group) &&
      resources.some(name => ['*', plural].includes(name.split('/')[0])),
  );
}

function configurationKind(
  kind: string,
  type: HookType,
): KindSpec<WebhookConfiguration> {
  return {
    ...clusterKindNamed('admissionregistration.k8s.io', kind, 'v1'),
    discretionary: true,
    project: raw => ({
      ...identityOf(raw),
      hooks: listAt(raw, 'webhooks').map(hook => ({
        ...admissionHookOf(hook, type, 'name'),
        client: webhookClientOf(valueAt(hook, 'clientConfig')),
      })),
    }),
  };
}

export const webhookKinds = [
  configurationKind('MutatingWebhookConfiguration', 'defaulting'),
  configurationKind('ValidatingWebhookConfiguration', 'validating'),
];
