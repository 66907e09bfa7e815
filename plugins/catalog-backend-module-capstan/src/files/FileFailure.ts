/** A reason that the workload's owner can act on. It never quotes a file. */
export class FileFailure extends Error {
  /** The message is `subject` and `fault`. Only the subject may name what a file holds. */
  constructor(
    readonly subject: string,
    readonly fault: string,
    readonly fix: string,
  ) {
    super(`${subject} ${fault}.`);
  }
}

export class MissingFile extends FileFailure {}

/** The server gave no usable answer, which says nothing about the file. */
export class ServerFailure extends FileFailure {}

/** A URL that a file gave, without the parts in which people put credentials. */
export function shownUrl(text: string): string {
  const { origin, pathname, searchParams } = new URL(text);
  const path = searchParams.get('path');
  return `${origin}${pathname}${path ? `?path=${path}` : ''}`.slice(0, 300);
}

/** A fault in what the file at a URL holds. */
export const faultIn = (url: string, fault: string) =>
  new FileFailure(shownUrl(url), fault, 'Correct the file.');
