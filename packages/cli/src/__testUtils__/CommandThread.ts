import { join } from 'node:path';
import {
  MessageChannel,
  receiveMessageOnPort,
  Worker,
} from 'node:worker_threads';

const TIMEOUT_MS = 170_000;

/** Runs the built `capstan` in a thread, one command after another, with no stdin. */
export class CommandThread {
  readonly #channel = new MessageChannel();
  readonly #finished = new Int32Array(new SharedArrayBuffer(4));
  readonly #worker = new Worker(join(__dirname, 'runCommands.js'), {
    workerData: { port: this.#channel.port2, finished: this.#finished },
    transferList: [this.#channel.port2],
    // As much as a process has. A thread would get four times that.
    resourceLimits: { stackSizeMb: 1.15 },
  });

  /** Blocks until the command has ended, as `spawnSync` does. */
  run(args: string[], { cwd, env }: { cwd: string; env: object }) {
    const before = process.cwd();
    // All threads share one working directory.
    process.chdir(cwd);
    Atomics.store(this.#finished, 0, 0);
    this.#channel.port1.postMessage({ args, env });
    Atomics.wait(this.#finished, 0, 0, TIMEOUT_MS);
    process.chdir(before);
    const answer = receiveMessageOnPort(this.#channel.port1);
    if (!answer) throw new Error(`capstan ${args.join(' ')} did not end`);
    return { ...answer.message };
  }

  stop() {
    return this.#worker.terminate();
  }
}
