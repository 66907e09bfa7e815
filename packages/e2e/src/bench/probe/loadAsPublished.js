// The host runs Capstan from its sources. Node would keep each file's TypeScript, and the
// source map that the loader appends: 11 MiB of heap that a published package does not use.
const { readFileSync } = require('node:fs');
const { prototype, _extensions: extensions } = require('node:module');

// Backstage's loader wraps this one, and transpiles the text.
extensions['.ts'] = (module, filename) =>
  module._compile(readFileSync(filename, 'utf8'), filename);

const { _compile: compile } = prototype;
prototype._compile = function compileWithoutMap(code, filename, ...rest) {
  const end = filename.endsWith('.ts')
    ? code.lastIndexOf('\n//# sourceMappingURL=data:')
    : -1;
  // A slice alone would keep the whole text alive.
  const kept = end < 0 ? code : Buffer.from(code.slice(0, end)).toString();
  return compile.call(this, kept, filename, ...rest);
};
