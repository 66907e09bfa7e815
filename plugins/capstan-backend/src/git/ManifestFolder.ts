import { toError } from '@backstage/errors';
import { decodeText, isFields, type Fields } from '@capstan-gitops/core';
import { ManifestFile } from './ManifestFile';
import type { GitFile, Snapshot } from './Snapshot';

const MAX_FILE_BYTES = 256 * 1024;
export const TOO_LARGE = `it is larger than ${MAX_FILE_BYTES / 1024} KiB`;

interface FileReading<T> {
  file: GitFile;
  found: T[];
  /** Why the file cannot be read. */
  fault?: string;
}

/** What the YAML files under a folder hold. Only a file that has changed is read again. */
export class ManifestFolder<T> {
  /** By blob and path. */
  #readings = new Map<string, FileReading<T>>();

  constructor(
    private readonly folder: string,
    /** A file that has none of these words is not parsed. */
    private readonly words: string[],
    private readonly pick: (
      object: Fields,
      file: GitFile,
      index: number,
    ) => T[],
  ) {}

  /** The files as of the last `read`. */
  get readings(): FileReading<T>[] {
    return [...this.#readings.values()];
  }

  async read(snapshot: Snapshot): Promise<FileReading<T>[]> {
    const readings = new Map<string, FileReading<T>>();
    for (const file of await snapshot.filesUnder(this.folder)) {
      if (!/\.ya?ml$/i.test(file.path)) continue;
      const key = `${file.oid} ${file.path}`;
      readings.set(
        key,
        this.#readings.get(key) ?? this.#parse(file, await snapshot.read(file)),
      );
    }
    this.#readings = readings;
    return this.readings;
  }

  #parse(file: GitFile, bytes: Uint8Array): FileReading<T> {
    try {
      const text = decodeText(bytes);
      if (!this.words.some(word => text.includes(word)))
        return { file, found: [] };
      if (bytes.length > MAX_FILE_BYTES)
        return { file, found: [], fault: TOO_LARGE };
      const found = new ManifestFile(bytes).values.flatMap((value, index) =>
        isFields(value) ? this.pick(value, file, index) : [],
      );
      return { file, found };
    } catch (error) {
      return { file, found: [], fault: toError(error).message };
    }
  }
}
