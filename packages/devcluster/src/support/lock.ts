import { readlinkSync, rmSync, symlinkSync } from 'node:fs';

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/**
 * Takes a lock between processes, or tells who holds it. The lock is a symbolic link
 * to the holder's pid, which appears in one step; that of a dead process is taken over.
 */
export function tryLock(
  path: string,
): { release(): void } | { holder: number } {
  for (;;) {
    try {
      symlinkSync(String(process.pid), path);
      return { release: () => rmSync(path, { force: true }) };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
    try {
      const holder = Number(readlinkSync(path));
      if (isRunning(holder)) return { holder };
      rmSync(path, { force: true });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    }
  }
}
