// Preload with `node --require` to run this repository's TypeScript from source.
const swc = require('@swc/core');
const { hash } = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const { join, resolve } = require('node:path');

const cache = resolve(__dirname, '../../.cache');

Module.enableCompileCache(join(cache, 'node'));
// Node only saves the cache on a clean exit, which a killed server never has.
setTimeout(Module.flushCompileCache, 10_000).unref();

// Backstage's loader transpiles every file at every start, so keep what it gets from SWC.
const { transformSync } = swc;
swc.transformSync = (source, options) => {
  const key = hash('sha1', swc.version + JSON.stringify(options) + source);
  const path = join(cache, 'swc', key);
  if (fs.existsSync(path)) return { code: fs.readFileSync(path, 'utf8') };
  const output = transformSync(source, options);
  fs.mkdirSync(join(cache, 'swc'), { recursive: true });
  // Renamed into place, so that another process never reads half a file.
  fs.writeFileSync(`${path}.${process.pid}`, output.code);
  fs.renameSync(`${path}.${process.pid}`, path);
  return output;
};

require('@backstage/cli/config/nodeTransform.cjs');
// Only under Jest: the demo and the benchmark run Backstage as it ships.
if (process.env.JEST_WORKER_ID) {
  require('./rememberPaths');
  const unused = require('./unusedPackages');
  const stub = require('./unusedPackageStub');
  const { _load: load } = Module;
  Module._load = (request, ...rest) =>
    unused.test(request) ? stub : load(request, ...rest);
}
