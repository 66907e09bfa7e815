import { sortedSet } from '../../collections';
import {
  annotationAt,
  clusterKindNamed,
  findCondition,
  generationOf,
  identityOf,
  kindNamed,
  listAt,
  messageAt,
  numberAt,
  stringAt,
  stringMapAt,
  stringsAt,
  valueAt,
  type KindSpec,
  type KubeObject,
} from '../../kubernetes';
import { httpUrl } from '../../workloads/annotations/formats';
import { clean } from '../../workloads/names';
import { lineAt } from '../text';
import { admissionHookOf } from './webhooks';

/** What an operator says about itself, as plain text. */
export interface OperatorAbout {
  title: string;
  description?: string;
  provider?: string;
  links?: { url: string; title?: string }[];
}

const OLM_GROUP = 'operators.coreos.com';
const COPY_LABEL = 'olm.copiedFrom';
const PACKAGE_LABEL = 'operators.coreos.com/';
const INSTALL_FAILURES = [
  'InstallPlanFailed',
  'BundleUnpackFailed',
  'InstallPlanMissing',
];
const UPGRADE_OBSTACLES = ['ResolutionFailed', 'CatalogSourcesUnhealthy'];

/** The first paragraph of prose in a page of Markdown, without its links. */
function summaryOf(markdown: string | undefined): string | undefined {
  const paragraph = clean(markdown?.slice(0, 4000) ?? '')
    .replace(/^ *#.*$/gm, '')
    .replace(/!\[[^[\]]*\]\([^()]*\)/g, '')
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1')
    .split(/\n *\n/)
    .find(text => text.trim());
  return lineAt(paragraph, 400);
}

function aboutOf(raw: unknown): Partial<OperatorAbout> {
  const links = listAt(raw, 'spec', 'links').flatMap(link => {
    const url = httpUrl(stringAt(link, 'url') ?? '');
    return url ? [{ url, title: lineAt(link, 100, 'name') }] : [];
  });
  return {
    title: lineAt(raw, 100, 'spec', 'displayName'),
    description:
      summaryOf(annotationAt(raw, 'description')) ??
      summaryOf(stringAt(raw, 'spec', 'description')),
    provider: lineAt(raw, 100, 'spec', 'provider', 'name'),
    links: links.slice(0, 10),
  };
}

function packageOf(raw: unknown, { name, namespace }: KubeObject): string {
  const suffix = `.${namespace}`;
  const label = Object.keys(stringMapAt(raw, 'metadata', 'labels'))
    .sort()
    .find(key => key.startsWith(PACKAGE_LABEL) && key.endsWith(suffix));
  return (
    label?.slice(PACKAGE_LABEL.length, -suffix.length) ||
    name.replace(/[.-]v?\d+\.\d.*$/, '') ||
    name
  );
}

function hooksOf(raw: unknown) {
  return listAt(raw, 'spec', 'webhookdefinitions')
    .filter(hook => stringAt(hook, 'type') !== 'ConversionWebhook')
    .map(hook => {
      const mutates = stringAt(hook, 'type') === 'MutatingAdmissionWebhook';
      const type = mutates ? 'defaulting' : 'validating';
      return {
        ...admissionHookOf(hook, type, 'generateName'),
        deployment: stringAt(hook, 'deploymentName'),
      };
    });
}

/** An OLM ClusterServiceVersion that is not a copy. */
export type ServiceVersion = NonNullable<ReturnType<typeof serviceVersionOf>>;

function serviceVersionOf(raw: unknown) {
  const identity = identityOf(raw);
  const home = annotationAt(raw, 'olm.operatorNamespace');
  const isCopy =
    valueAt(raw, 'metadata', 'labels', COPY_LABEL) !== undefined ||
    stringAt(raw, 'status', 'reason') === 'Copied' ||
    (home ?? identity.namespace) !== identity.namespace;
  if (isCopy) return undefined;
  const namesAt = (...path: string[]) =>
    sortedSet(
      listAt(raw, 'spec', ...path).flatMap(it => stringAt(it, 'name') ?? []),
    );
  return {
    ...identity,
    /** Its package, as far as it shows without a Subscription. */
    packageName: packageOf(raw, identity),
    about: aboutOf(raw),
    version: lineAt(raw, 100, 'spec', 'version'),
    replaces: stringAt(raw, 'spec', 'replaces'),
    owned: namesAt('customresourcedefinitions', 'owned'),
    required: namesAt('customresourcedefinitions', 'required'),
    deployments: namesAt('install', 'spec', 'deployments'),
    hooks: hooksOf(raw),
    status: {
      phase: lineAt(raw, 40, 'status', 'phase'),
      message: messageAt(raw, 'status', 'message'),
    },
  };
}

/** What the first such condition says. */
function conditionText(raw: unknown, types: string[], status = 'True') {
  const found = listAt(raw, 'status', 'conditions').find(
    it =>
      types.includes(stringAt(it, 'type') ?? '') &&
      stringAt(it, 'status') === status,
  );
  return (
    messageAt(found, 'message') ??
    lineAt(found, 100, 'reason') ??
    stringAt(found, 'type')
  );
}

function progressOf(raw: unknown): 'done' | 'under-way' | 'failed' {
  const condition = findCondition(raw, 'Progressing');
  const reason = stringAt(condition, 'reason');
  const generation = generationOf(raw);
  const observed = numberAt(condition, 'observedGeneration') ?? generation;
  if (observed < generation) return 'under-way';
  if (reason === 'Succeeded') return 'done';
  // False is final whatever the reason, and Retrying follows an error.
  return stringAt(condition, 'status') === 'False' ||
    ['Retrying', 'Blocked'].includes(reason ?? '')
    ? 'failed'
    : 'under-way';
}

export const serviceVersionKind: KindSpec<ServiceVersion> = {
  ...kindNamed(OLM_GROUP, 'ClusterServiceVersion', 'v1alpha1'),
  // OLM copies each into every namespace that its operator serves.
  labelSelector: `!${COPY_LABEL}`,
  maxPageSize: 50,
  project: serviceVersionOf,
};

export type Subscription = ReturnType<typeof readSubscription>;

function readSubscription(raw: unknown) {
  const identity = identityOf(raw);
  return {
    ...identity,
    packageName: lineAt(raw, 253, 'spec', 'name') ?? identity.name,
    channel: lineAt(raw, 100, 'spec', 'channel'),
    isManual: stringAt(raw, 'spec', 'installPlanApproval') === 'Manual',
    installed: lineAt(raw, 253, 'status', 'installedCSV'),
    target: lineAt(raw, 253, 'status', 'currentCSV'),
    status: {
      state: stringAt(raw, 'status', 'state'),
      /** Why the release that it wants was not installed. */
      failure: conditionText(raw, INSTALL_FAILURES),
      /** Why it cannot tell which release it wants. */
      obstacle: conditionText(raw, UPGRADE_OBSTACLES),
      deprecation: conditionText(raw, ['Deprecated']),
    },
  };
}

export const subscriptionKind: KindSpec<Subscription> = {
  ...kindNamed(OLM_GROUP, 'Subscription', 'v1alpha1'),
  project: readSubscription,
};

export type ClusterExtension = ReturnType<typeof readExtension>;

function readExtension(raw: unknown) {
  const identity = identityOf(raw);
  const source = valueAt(raw, 'spec', 'source', 'catalog');
  const progressing = findCondition(raw, 'Progressing');
  return {
    ...identity,
    packageName: lineAt(source, 253, 'packageName') ?? identity.name,
    installNamespace: stringAt(raw, 'spec', 'namespace'),
    channel: lineAt(stringsAt(source, 'channels').join(', '), 100),
    status: {
      version: lineAt(raw, 100, 'status', 'install', 'bundle', 'version'),
      isInstalled: findCondition(raw, 'Installed', 'True') !== undefined,
      /** How far the last change of its spec or catalog has got. */
      progress: progressOf(raw),
      message:
        messageAt(progressing, 'message') ?? lineAt(progressing, 100, 'reason'),
      /** Why what is installed does not pass OLM's probes. */
      unavailable: conditionText(raw, ['Available'], 'False'),
      deprecation: conditionText(raw, ['Deprecated']),
    },
  };
}

export const clusterExtensionKind: KindSpec<ClusterExtension> = {
  ...clusterKindNamed('olm.operatorframework.io', 'ClusterExtension', 'v1'),
  project: readExtension,
};
