import { decodeText, stringAt } from '@capstan-gitops/core';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';

const MAX_MEBIBYTES = 4;
const MAX_BYTES = MAX_MEBIBYTES * 1024 * 1024;

const FILE_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
};

/** Reads UTF-8 or UTF-16, without any byte order mark. */
export async function readText(path: string, what: string): Promise<string> {
  try {
    const bytes = await buffer(createReadStream(path, { end: MAX_BYTES }));
    if (bytes.length > MAX_BYTES)
      throw new Error(`it is larger than ${MAX_MEBIBYTES} MiB`);
    return decodeText(bytes);
  } catch (error) {
    const code = stringAt(error, 'code');
    const cause = code
      ? (FILE_FAULTS[code] ?? code)
      : stringAt(error, 'message');
    throw new Error(`Cannot read the ${what} ${path}: ${cause}`);
  }
}

/** PEM text from a setting that holds it, in base64 or as it is, or else from a file. */
export async function readPem(
  what: string,
  data: string | undefined,
  file: string | undefined,
): Promise<string | undefined> {
  if (!data && !file) return undefined;
  let pem = data || (file && (await readText(file, what)));
  if (data && !data.includes('-----BEGIN'))
    pem = Buffer.from(data, 'base64').toString();
  if (pem?.includes('-----BEGIN')) return pem;
  throw new Error(`The ${what} is not in PEM format`);
}
