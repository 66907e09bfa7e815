// Jest compiles every module anew for each suite. This keeps V8's bytecode, in memory for the
// worker's next suite and on disk for other workers. Each suite still runs its modules afresh.
const { hash } = require('node:crypto');
const fs = require('node:fs');
const { resolve } = require('node:path');
const { cachedDataVersionTag } = require('node:v8');
const vm = require('node:vm');

// The tag changes with V8's version and flags, and some tests set flags.
const folder = () =>
  resolve(__dirname, '../../.cache/bytecode', `${cachedDataVersionTag()}`);
const { compileFunction } = vm;

/** By file name: `{ source, script }`. */
const compiled = new Map();
/** By file name: how the running suite answers that file's `import()`. */
const importers = new Map();
/** By hash: each script that was compiled from its source. */
const unsaved = new Map();

function compile(source, parameters, filename) {
  const code = `(function (${parameters}) {\n${source}\n})`;
  const key = hash('sha1', filename + code);
  const path = `${folder()}/${key}`;
  const cachedData = fs.existsSync(path) ? fs.readFileSync(path) : undefined;
  const script = new vm.Script(code, {
    filename,
    lineOffset: -1,
    cachedData,
    importModuleDynamically: (...args) => importers.get(filename)(...args),
  });
  if (!cachedData || script.cachedDataRejected) unsaved.set(key, script);
  return script;
}

/** Stands in for `vm.compileFunction`, as Jest calls it. */
function compileOnce(source, parameters, options) {
  const { filename, parsingContext, importModuleDynamically } = options ?? {};
  if (!parsingContext) return compileFunction(source, parameters, options);
  if (compiled.get(filename)?.source !== source) {
    const script = compile(source, parameters, filename);
    compiled.set(filename, { source, script });
  }
  importers.set(filename, importModuleDynamically);
  return compiled.get(filename).script.runInContext(parsingContext);
}

/** Lets go of the suite. Bytecode is saved only now, so that it has the functions that ran. */
function endSuite() {
  importers.clear();
  fs.mkdirSync(folder(), { recursive: true });
  for (const [key, script] of unsaved) {
    const path = `${folder()}/${key}`;
    // Renamed into place, so that another process never reads half a file.
    fs.writeFileSync(`${path}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${path}.${process.pid}`, path);
  }
  unsaved.clear();
}

module.exports = { compileOnce, endSuite };
