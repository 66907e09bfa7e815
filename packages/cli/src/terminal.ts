import { writeSync } from 'node:fs';

// A password may hold a slash. SSH's `git@` is no secret.
const CREDENTIALS =
  /:\/\/(?!git@)(?:[^\s/]{0,2048}|[^\s/:]{0,256}:(?!\d+\/)\S{0,2048})@/g;

/** Text for a log or a terminal, without URLs' credentials or control characters. */
export function printable(text: string): string {
  return text.replace(CREDENTIALS, '://').replace(/(?![\n\t])\p{Cc}/gu, '');
}

/**
 * Resolves once the system has taken every byte. It goes around
 * `process.stdout`, which is slow to set up and drops what is pending at exit.
 */
export async function writeAll(descriptor: 1 | 2, text: string): Promise<void> {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    while (written < bytes.length)
      written += writeSync(descriptor, bytes, written);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    // A non-blocking pipe is full, and only the stream can wait for it.
    const stream = descriptor === 1 ? process.stdout : process.stderr;
    await new Promise<void>((resolve, reject) => {
      stream.on('error', reject);
      stream.write(bytes.subarray(written), failure =>
        failure ? reject(failure) : resolve(),
      );
    });
  }
}
