/**
 * An object as its API server has it now.
 *
 * @public
 */
export interface FreshObject<T> {
  /** What the kind's `project` makes of it. */
  object: T;
  /** All of it. It may hold secrets, so quote it in no error. */
  raw: unknown;
}

/**
 * A JSON merge patch, or a function that makes one from a fresh read. The function
 * may throw to refuse, and is called again if another write comes in between.
 *
 * @public
 */
export type MergePatch<T> =
  | Record<string, unknown>
  | ((
      fresh: FreshObject<T>,
    ) => Record<string, unknown> | Promise<Record<string, unknown>>);

/**
 * Reads and patches one object at its API server, not through the mirror.
 * Its errors are fit to show, and set the route's status.
 *
 * @public
 */
export interface ObjectClient<T> {
  /** Gives nothing if the object does not exist. */
  read(): Promise<FreshObject<T> | undefined>;
  /** Reads the object, and patches only the version that was read. Gives the result. */
  update(patch: MergePatch<T>, subresource?: 'status'): Promise<T>;
  /** Reads until the test passes. Gives nothing if the object goes, or the time is up. */
  waitFor(
    test: (fresh: FreshObject<T>) => boolean,
    timeoutMs: number,
  ): Promise<FreshObject<T> | undefined>;
  /** The conflict to throw if the object is not as the caller saw it. */
  changed(): Error;
  /** The conflict to throw if an action does not apply now. */
  inapplicable(action: string, reason?: string): Error;
}
