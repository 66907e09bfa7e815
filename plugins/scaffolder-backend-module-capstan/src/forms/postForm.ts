import type {
  AuthService,
  BackstageCredentials,
  DiscoveryService,
  LoggerService,
} from '@backstage/backend-plugin-api';
import { InputError, ResponseError } from '@backstage/errors';
import type {
  ApplyAccepted,
  ApplyRefused,
  FormFieldValue,
} from '@capstan-gitops/backstage-plugin-capstan-common';

interface Step {
  input: { target: string; form: FormFieldValue };
  isDryRun?: boolean;
  logger: LoggerService;
  signal?: AbortSignal;
  getInitiatorCredentials(): Promise<BackstageCredentials>;
}

export interface FormServices {
  auth: AuthService;
  discovery: DiscoveryService;
}

/**
 * Calls the Capstan backend as whoever started the task, so that a template
 * meets the same permission, validation and audit as a script.
 */
export async function postForm<T extends ApplyAccepted>(
  { auth, discovery }: FormServices,
  route: 'apply' | 'proposals',
  step: Step,
): Promise<T> {
  const { target, form } = step.input;
  const { token } = await auth.getPluginRequestToken({
    onBehalfOf: await step.getInitiatorCredentials(),
    targetPluginId: 'capstan',
  });
  const url = new URL(`${await discovery.getBaseUrl('capstan')}/v1/${route}`);
  if (form.version) url.searchParams.set('version', form.version);
  if (step.isDryRun) url.searchParams.set('dryRun', 'true');

  const response = await fetch(url, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
    },
    body: JSON.stringify({ ...form.values, target }),
    signal: step.signal,
  });
  if (response.status === 422) {
    const { violations = [] } = (await response.json()) as ApplyRefused;
    throw new InputError(
      violations
        .filter(({ severity }) => severity === 'error')
        .map(({ message }) => message)
        .join('; '),
    );
  }
  if (!response.ok) throw (await ResponseError.fromResponse(response)).cause;

  const accepted = (await response.json()) as T;
  for (const warning of accepted.warnings ?? []) step.logger.warn(warning);
  return accepted;
}
