// Fails on an import cycle between files or folders, and on an import that crosses layers.
// It reads only import statements, type-only ones included, so it takes a few seconds.
// Usage: node checkImports.js [ROOT]
const fs = require('node:fs');
const { dirname, join, resolve } = require('node:path');
const { preProcessFile } = require('typescript');

const root = resolve(process.argv[2] ?? join(__dirname, '../..'));
const SUFFIXES = ['.ts', '.tsx', '/index.ts', '/index.tsx'];
/** Tests wire features together, so only the rule for files applies to them. */
const TEST_CODE = /\.test\.tsx?$|\/__testUtils__\//;
const FEATURE_OR_PROVIDER = /\/src\/(features|providers)\/[^/]+\/$/;

/** A file's folder under `src`, `features` or `providers`. A file directly in one of those stands for itself. */
function folderOf(file) {
  const [folder] = /^.*?\/src\/((features|providers)\/)?[^/]+\/?/.exec(file);
  return folder;
}

/** Every relative import. Those between packages are declared in package.json, which ESLint checks. */
function readImports() {
  const pattern = '{packages,plugins}/*/src/**/*.{ts,tsx}';
  const files = new Set(fs.globSync(pattern, { cwd: root }).sort());
  return [...files].flatMap(from =>
    preProcessFile(fs.readFileSync(join(root, from), 'utf8'))
      .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
      .flatMap(({ fileName }) => {
        const path = join(dirname(from), fileName).replace(/\/$/, '');
        const to = SUFFIXES.map(it => path + it).find(it => files.has(it));
        return to ? [{ from, to }] : [];
      }),
  );
}

/** Gives the shortest way from `start` back to itself, as the nodes that it passes. */
function shortestCycle(start, targetsOf) {
  // A Map also iterates over what is added meanwhile, which makes this breadth-first.
  const paths = new Map([[start, [start]]]);
  for (const [node, path] of paths) {
    for (const target of targetsOf(node)) {
      if (target === start) return path;
      if (!paths.has(target)) paths.set(target, [...path, target]);
    }
  }
  return undefined;
}

/** Gives cycles between the nodes that `nodeOf` puts files in, each as the imports that form it. */
function findCycles(imports, nodeOf) {
  const graph = new Map();
  for (const [node, own] of Map.groupBy(imports, it => nodeOf(it.from)))
    graph.set(
      node,
      Map.groupBy(own, it => nodeOf(it.to)),
    );
  const targetsOf = node => graph.get(node)?.keys() ?? [];
  const cycles = new Map();
  for (const start of graph.keys()) {
    const nodes = shortestCycle(start, targetsOf);
    if (!nodes) continue;
    cycles.set(
      nodes.toSorted().join(),
      nodes.flatMap((node, i) => graph.get(node).get(nodes[i + 1] ?? start)),
    );
  }
  return [...cycles.values()];
}

const imports = readImports();
const betweenFolders = imports.filter(
  ({ from, to }) => !TEST_CODE.test(from) && folderOf(from) !== folderOf(to),
);
const acrossLayers = betweenFolders.filter(
  ({ from, to }) =>
    folderOf(from) !== from && FEATURE_OR_PROVIDER.test(folderOf(to)),
);

const problems = [
  ...findCycles(imports, file => file).map(it => ['Cycle between files', it]),
  ...findCycles(betweenFolders, folderOf).map(it => [
    'Cycle between folders',
    it,
  ]),
  ...acrossLayers.map(it => [
    'Only the files that wire a package may import a feature or a provider',
    [it],
  ]),
];
for (const [title, edges] of problems) {
  console.error(`${title}:`);
  for (const { from, to } of edges) console.error(`  ${from} imports ${to}`);
}
if (problems.length > 0) process.exitCode = 1;
