import { readdirSync, type Dirent } from 'node:fs';

/** A folder's entries in Go's order, which is by the bytes of their names. */
export function entriesOf(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true })
    .map(entry => ({ entry, bytes: Buffer.from(entry.name) }))
    .sort((a, b) => Buffer.compare(a.bytes, b.bytes))
    .map(({ entry }) => entry);
}
