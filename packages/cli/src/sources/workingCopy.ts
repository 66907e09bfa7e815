import {
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isPresent, upwards } from '../repository/Source';
import { scratchFolder } from './programs';

/** Unlike `cpSync`, it makes the copy writable even if the original is not. */
function copyTree(from: string, to: string, skipped: string): void {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [original, copy] = [join(from, entry.name), join(to, entry.name)];
    if (entry.name === '.git' || original === skipped) continue;
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(original), copy);
    else if (entry.isDirectory()) copyTree(original, copy, skipped);
    else if (entry.isFile())
      writeFileSync(copy, readFileSync(original), {
        mode: statSync(original).mode | 0o600,
      });
  }
}

/**
 * A copy of a directory, for programs that write where they work. Its
 * surroundings, as far as `top`, are links to the real ones, so `../base`
 * means what it did.
 */
export function workingCopy(directory: string, top: string): string {
  const scratch = scratchFolder();
  copyTree(directory, join(scratch, directory), scratch);
  if (directory !== top) {
    for (const folder of upwards(dirname(directory), top)) {
      for (const name of readdirSync(folder)) {
        const link = join(scratch, folder, name);
        if (!isPresent(link)) symlinkSync(join(folder, name), link);
      }
    }
  }
  return join(scratch, directory);
}
