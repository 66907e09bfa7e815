// Preload with `node --require` to run this repository's TypeScript from source.
const { enableCompileCache, flushCompileCache } = require('node:module');
const { resolve } = require('node:path');

enableCompileCache(resolve(__dirname, '../../.cache/node'));
// Node only saves the cache on a clean exit, which a killed server never has.
setTimeout(flushCompileCache, 10_000).unref();

require('@backstage/cli/config/nodeTransform.cjs');
