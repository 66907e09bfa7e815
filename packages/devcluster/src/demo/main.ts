import { cleanUp, onInterrupt } from '../support/lifecycle';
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
  await cleanUp(cleanUps, console.error);
  process.exit(exitCode);
}

async function main() {
  const options = readOptions(process.argv.slice(2));
  const backstage = await startDemo(options, step => cleanUps.push(step));
  const how = await backstage.exited;
  throw new Error(`Backstage ended (${how}). See ${backstage.log}`);
}

onInterrupt(() => stop(0, '\nStopping...'));

main().catch(error => stop(1, messageOf(error)));
