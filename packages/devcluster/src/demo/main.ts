import { messageOf } from '../support/waitFor';
import { readOptions } from './options';
import { startDemo } from './startDemo';

const cleanUps: (() => unknown)[] = [];
let stopping = false;

// A program that is still starting has no clean-up yet, and ends with this process.
async function stop(exitCode: number, message: string) {
  if (stopping) return;
  stopping = true;
  console.error(message);
  for (let next = cleanUps.pop(); next; next = cleanUps.pop()) {
    try {
      await next();
    } catch (error) {
      console.error(messageOf(error));
    }
  }
  process.exit(exitCode);
}

async function main() {
  const options = readOptions(process.argv.slice(2));
  const backstage = await startDemo(options, cleanUp => cleanUps.push(cleanUp));
  const how = await backstage.exited;
  throw new Error(`Backstage ended (${how}). See ${backstage.log}`);
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
  process.on(signal, () => stop(0, '\nStopping...'));
}
// Whoever waited for `Ready` may have closed the pipe.
for (const stream of [process.stdout, process.stderr])
  stream.on('error', () => {});

main().catch(error => stop(1, messageOf(error)));
