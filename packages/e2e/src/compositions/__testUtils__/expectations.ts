import type { Story } from './records';

/** What the tree of a component is to show at the end of a step. */
export interface Expected {
  step: string;
  component: string;
  /** The root's, or `gone` if there is no tree. */
  health: string;
  /** The first cause: its node's label, and its message. Without it, there is no cause. */
  cause?: [string, RegExp];
  /** Each node's label and health, indented by depth and sorted. */
  shape?: string[];
}

const shows = (
  step: string,
  component: string,
  health: string,
  more: Pick<Expected, 'cause' | 'shape'> = {},
): Expected => ({ step, component, health, ...more });

const ANY = /(?:)/;
const BUCKET = 'NopResource bucket';
const NO_SECRET = /cannot create or update connection secret: .*not found/;
const BAD_PORT = /containerPort: Invalid value: .*between 1 and 65535/;
const CRASH = /crash|exit/i;

const database = (above: string, bucket = above) => [
  `Database ${above}`,
  `  XDatabase ${above}`,
  '    NopResource server healthy',
  `    XBackup backup ${above}`,
  `      ${BUCKET} ${bucket}`,
];

const claims = (major: 1 | 2) => [
  shows('provider error', 'orders', 'degraded', {
    cause: [BUCKET, NO_SECRET],
    shape: database('degraded'),
  }),
  // The warning Event of the last step is still there.
  shows('provider recovered', 'orders', 'progressing', {
    cause: [BUCKET, /^(?!.*connection secret)/],
    shape: database('progressing'),
  }),
  shows('ready', 'orders', 'healthy', { shape: database('healthy') }),
  // Every object says Ready.
  shows('provider error while ready', 'orders', 'degraded', {
    cause: [BUCKET, NO_SECRET],
    shape: database('degraded'),
  }),
  shows('unavailable', 'orders', 'degraded', {
    cause: [BUCKET, /^(?!.*connection secret)/],
  }),
  shows('ready again', 'orders', 'healthy'),
  shows('bucket paused', 'orders', 'healthy', {
    shape: database('healthy', 'paused'),
  }),
  shows('claim paused', 'orders', 'paused', {
    cause: ['Database', ANY],
    shape: database('healthy').with(0, 'Database paused'),
  }),
  shows('resumed', 'orders', 'healthy'),
  shows('no matching Composition', 'ledger', 'degraded', {
    cause: ['XDatabase', /no compatible Compositions found/],
    shape: ['Database degraded', '  XDatabase degraded'],
  }),
  shows('stuck deletion', 'orders', 'progressing', {
    cause: [BUCKET, /lab\.example\.com\/hold/],
  }),
  shows('deleted', 'orders', 'gone'),
  // Crossplane 1 writes no status, and an Event alone is no proof of a failure.
  shows('function down', 'archive', major === 1 ? 'progressing' : 'degraded', {
    cause: ['XBackup', /cannot run Function "function-patch-and-transform"/],
  }),
  shows('function back', 'archive', 'healthy', {
    shape: ['XBackup healthy', `  ${BUCKET} healthy`],
  }),
];

/** Crossplane names a part in an annotation, which is not kept of a workload. */
const app = (health: string) => [
  `App ${health}`,
  '  ConfigMap settings healthy',
  `  Deployment ${health}`,
];

const MODERN = [
  shows('namespaced and cluster-scoped', 'cart', 'healthy', {
    shape: app('healthy'),
  }),
  shows('namespaced and cluster-scoped', 'core', 'healthy', {
    shape: [
      'Network healthy',
      '  ConfigMap settings healthy',
      '  NopResource subnet healthy',
    ],
  }),
  shows('crashing', 'search', 'degraded', {
    cause: ['Deployment', CRASH],
    shape: app('degraded'),
  }),
  // Only an Event says why.
  shows('part refused', 'banner', 'degraded', { cause: ['App', BAD_PORT] }),
  shows('change refused', 'cart', 'degraded', {
    cause: ['App', BAD_PORT],
    shape: app('healthy').with(0, 'App degraded'),
  }),
  shows('mended', 'cart', 'healthy'),
  shows('mended', 'banner', 'healthy', { shape: app('healthy') }),
  shows('mended', 'search', 'gone'),
];

const SERVER = '  Deployment server healthy';
const TEXTS = '  ConfigMap texts healthy';
const NESTED = 'nested, and active over a crashing Deployment';

const KRO = [
  shows('active', 'blog', 'healthy', { shape: ['Site healthy', SERVER] }),
  shows('included, and one for each', 'blog', 'healthy', {
    shape: ['Site healthy', TEXTS, TEXTS, SERVER, '  Service service healthy'],
  }),
  shows('excluded again', 'blog', 'healthy', {
    shape: ['Site healthy', TEXTS, SERVER],
  }),
  shows('change refused', 'blog', 'degraded', { cause: ['Site', BAD_PORT] }),
  shows('mended', 'blog', 'healthy'),
  shows('suspended', 'blog', 'paused', { cause: ['Site', /^(?!.*<nil>)/] }),
  shows('resumed', 'blog', 'healthy'),
  shows('external reference missing', 'mailer', 'progressing', {
    cause: ['Worker', /external reference "queue": not found/],
    shape: ['Worker progressing'],
  }),
  shows('waiting for a crashing Deployment', 'mailer', 'degraded', {
    cause: ['Deployment server', CRASH],
  }),
  // What it only refers to is not its part.
  shows('ready when it runs', 'mailer', 'healthy', {
    shape: ['Worker healthy', SERVER],
  }),
  shows(NESTED, 'outlet', 'degraded', {
    cause: ['Deployment server', CRASH],
    shape: [
      'Shop degraded',
      '  ConfigMap route healthy',
      '  Site site degraded',
      '    Deployment server degraded',
    ],
  }),
  shows(NESTED, 'acme', 'healthy', {
    shape: ['Tenant healthy', '  ConfigMap quota healthy'],
  }),
  shows('deleted', 'outlet', 'gone'),
  // Its definition's last good graph still serves it.
  shows('definitions inactive', 'blog', 'healthy', {
    shape: ['Site healthy', TEXTS, SERVER],
  }),
];

export const EXPECTED: Record<Story, Expected[]> = {
  crossplane1: claims(1),
  crossplane2: [...claims(2), ...MODERN],
  kro: KRO,
};

/** The steps in which nothing goes wrong, not even for a moment. */
export const UNTROUBLED: Record<Story, string[]> = {
  crossplane1: ['ready', 'bucket paused', 'claim paused', 'resumed', 'deleted'],
  crossplane2: [
    ...['ready', 'bucket paused', 'claim paused', 'resumed', 'deleted'],
    ...['namespaced and cluster-scoped', 'crashing'],
  ],
  kro: [
    ...['active', 'included, and one for each', 'excluded again'],
    ...['suspended', 'resumed', 'ready when it runs', NESTED, 'deleted'],
  ],
};
