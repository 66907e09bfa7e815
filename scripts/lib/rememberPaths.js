// Keeps what each require() within node_modules resolved to, which is a fifth of Backstage's start.
const { hash } = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const { join, resolve } = require('node:path');

const root = resolve(__dirname, '../..');
const installed = hash('sha1', root + fs.readFileSync(join(root, 'yarn.lock')));
const file = join(root, '.cache', `paths-${installed}.json`);
const paths = new Map(
  fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : [],
);
const known = new Set(paths.values());

const { _load: load, _resolveFilename: resolveFilename } = Module;

Module._resolveFilename = (request, ...rest) =>
  known.has(request) ? request : resolveFilename(request, ...rest);

let saving;
function save() {
  // Renamed into place, so that another process never reads half a file.
  fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify([...paths]));
  fs.renameSync(`${file}.${process.pid}`, file);
  saving = undefined;
}

Module._load = (request, parent, ...rest) => {
  if (!parent?.path?.includes('/node_modules/') || Module.isBuiltin(request))
    return load(request, parent, ...rest);
  const key = `${parent.path} ${request}`;
  const path = paths.get(key) ?? resolveFilename(request, parent);
  if (!paths.has(key) && path.includes('/node_modules/')) {
    paths.set(key, path);
    saving ??= setTimeout(save, 2_000).unref();
  }
  const cached = require.cache[path];
  return cached?.loaded ? cached.exports : load(path, parent, ...rest);
};
