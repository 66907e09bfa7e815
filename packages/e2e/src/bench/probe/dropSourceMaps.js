// The host runs Capstan from its sources, and the loader appends a source map to each file.
// V8 would keep those 9 MiB on the heap. A published package has its maps in separate files.
const { prototype } = require('node:module');

const { _compile: compile } = prototype;
prototype._compile = function compileWithoutMap(code, filename, ...rest) {
  const end = filename.endsWith('.ts')
    ? code.lastIndexOf('\n//# sourceMappingURL=data:')
    : -1;
  // A slice alone would keep the whole text alive.
  const kept = end < 0 ? code : Buffer.from(code.slice(0, end)).toString();
  return compile.call(this, kept, filename, ...rest);
};
