// The thread behind `CommandThread`. It runs the bundle's entry once for each message. The
// other chunks stay loaded, and loading them is most of what a short command costs.
const fs = require('node:fs');
const { workerData } = require('node:worker_threads');
const { compile, load } = require('../../bin/chunks.js');

const { port, finished } = workerData;
const entry = require.resolve('../../dist/main.js');
const main = compile(entry, fs.readFileSync(entry, 'utf8')).runInThisContext();
let printed;

// A thread has its own `process` and `fs`, so the test does not see these changes.
const { writeSync } = fs;
fs.writeSync = (descriptor, bytes, ...rest) => {
  if (!printed[descriptor]) return writeSync(descriptor, bytes, ...rest);
  printed[descriptor].text += bytes;
  return bytes.length;
};

process.exit = status => {
  process.emit('exit', status);
  port.postMessage({
    status,
    stdout: printed[1].text,
    stderr: printed[2].text,
  });
  Atomics.store(finished, 0, 1);
  Atomics.notify(finished, 0);
};

process.on('uncaughtException', error => {
  printed[2].text += error.stack;
  process.exit(1);
});

port.on('message', ({ args, env }) => {
  printed = { 1: { text: '' }, 2: { text: '' } };
  process.argv = [process.execPath, entry, ...args];
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env))
    if (value !== undefined) process.env[name] = value;
  main({}, load, {});
});
