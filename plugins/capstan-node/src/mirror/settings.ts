/** The limits and pace of the mirror. The first four come from the config. */
export interface MirrorSettings {
  pageSize: number;
  watchTimeoutSeconds: number;
  /** How long an answer may take to begin, or to go on. */
  stallMs: number;
  /** How often the right to an open watch is checked. */
  accessCheckMs: number;
  firstRetryMs: number;
  lastRetryMs: number;
  /** How long a resumed watch must go without an error to count as working. */
  settleMs: number;
  /** How long a source stays `live` while its watch is being replaced. */
  graceMs: number;
  /** An outage this long may have been a restore from a backup. */
  longOutageMs: number;
  /** How often absent kinds are looked for where CRDs cannot be watched. */
  discoveryPollMs: number;
  supplierPollMs: number;
  /** The limit for one item of a list, or one event of a watch. */
  maxObjectBytes: number;
  maxAnswerBytes: number;
}

const MEBIBYTE = 1024 * 1024;

export const FIXED_SETTINGS = {
  firstRetryMs: 250,
  lastRetryMs: 12_000,
  settleMs: 250,
  graceMs: 5_000,
  longOutageMs: 5_000,
  discoveryPollMs: 1_500,
  supplierPollMs: 15_000,
  maxObjectBytes: 16 * MEBIBYTE,
  maxAnswerBytes: 16 * MEBIBYTE,
};
