/**
 * The channel that says when an entity's live data changed. It is published
 * only for entities that someone has read in the last few minutes.
 *
 * @public
 */
export function entityChannel(entityRef: string): string {
  return `capstan:entity:${entityRef.toLocaleLowerCase('en-US')}`;
}

/**
 * Says when a source's state or the list of problems changed.
 *
 * @public
 */
export const CLUSTERS_CHANNEL = 'capstan:clusters';

/**
 * Carries `clusters.updated` when a hold on removals began, changed or ended.
 *
 * @public
 */
export const HOLDS_CHANNEL = 'capstan:holds';

/**
 * Carries `clusters.updated` when the Coverage lists may have changed. It is
 * published only while someone has read them in the last few minutes.
 *
 * @public
 */
export const COVERAGE_CHANNEL = 'capstan:coverage';

/**
 * Carries `rollout.updated` when a row of the Environments list changed. It is
 * published only while someone has read the list in the last few minutes.
 *
 * @public
 */
export const ROLLOUTS_CHANNEL = 'capstan:rollouts';

/**
 * Carries `policy.updated` when any policy result changed. It is
 * published only while someone has read them in the last few minutes.
 *
 * @public
 */
export const POLICY_CHANNEL = 'capstan:policy';

/**
 * Carries `operators.updated` when an operator or a CRD changed. It is
 * published only while someone has read one in the last few minutes.
 *
 * @public
 */
export const OPERATORS_CHANNEL = 'capstan:operators';

/**
 * Carries `microfrontends.updated` when any of Polyfea's resources changed. It is
 * published only while someone has asked the explainer in the last few minutes.
 *
 * @public
 */
export const MICROFRONTENDS_CHANNEL = 'capstan:microfrontends';

/**
 * Carries a signal every {@link HEARTBEAT_INTERVAL_MS}, so that a page can
 * tell a quiet cluster from a dead socket.
 *
 * @public
 */
export const HEARTBEAT_CHANNEL = 'capstan:heartbeat';

/** @public */
export const HEARTBEAT_INTERVAL_MS = 5_000;

/**
 * Channels have no authorisation, so a signal carries no data.
 *
 * @public
 */
export type CapstanSignal = {
  type:
    | 'rollout.updated'
    | 'policy.updated'
    | 'resources.updated'
    | 'operators.updated'
    | 'microfrontends.updated'
    | 'clusters.updated'
    | 'forms.updated'
    | 'infrastructure.updated'
    | 'heartbeat';
  /** On a heartbeat: a random id of the backend process that sent it. */
  replica?: string;
};
