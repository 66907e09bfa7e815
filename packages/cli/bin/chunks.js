// Loads the bundle with the bytecode that the build saved. Node's own compile
// cache leaves out function bodies, and lies in a folder that others can write to.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { Script } = require('node:vm');

const modules = new Map();

/** V8 ignores bytecode that another version made, and compiles the source. */
function compile(filename, code, cachedData) {
  const source = `(function (exports, require, module) {${code}\n})`;
  return new Script(source, { filename, cachedData });
}

function load(name) {
  if (!name.startsWith('./')) return require(name);
  if (!modules.has(name)) {
    const path = join(__dirname, '../dist', name);
    const saved = `${path}.bytecode`;
    const bytecode = existsSync(saved) ? readFileSync(saved) : undefined;
    const chunk = { exports: {} };
    modules.set(name, chunk);
    const script = compile(path, readFileSync(path, 'utf8'), bytecode);
    script.runInThisContext()(chunk.exports, load, chunk);
  }
  return modules.get(name).exports;
}

module.exports = { compile, load };
