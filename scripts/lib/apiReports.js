// Compares each published entry's types with its report, or with --write updates it.
// It reads what `yarn tsc` has emitted.
const {
  CompilerState,
  Extractor,
  ExtractorConfig,
} = require('@microsoft/api-extractor');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');

const root = resolve(__dirname, '../..');
// Core is internal. Its types appear in the reports of the packages that export them.
const CORE = 'packages/core';
const write = process.argv.includes('--write');
const scratch = fs.mkdtempSync(join(tmpdir(), 'capstan-api-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

function entriesOf(folder) {
  const manifest = require(join(root, folder, 'package.json'));
  if (manifest.private || !manifest.types) return [];
  return Object.entries(manifest.exports ?? { '.': manifest.types })
    .filter(([, source]) => /\.tsx?$/.test(source))
    .map(([path, source]) => ({
      folder,
      specifier: manifest.name + path.slice(1),
      report: `report${path.slice(1).replace('/', '-')}.api.md`,
      types: join(
        root,
        'dist-types',
        folder,
        source.replace(/\.tsx?$/, '.d.ts'),
      ),
    }));
}

const entries = ['packages', 'plugins']
  .flatMap(parent =>
    fs.readdirSync(join(root, parent)).map(name => `${parent}/${name}`),
  )
  .filter(folder => fs.existsSync(join(root, folder, 'package.json')))
  .flatMap(entriesOf);

const overrideTsconfig = {
  extends: join(root, 'tsconfig.json'),
  include: [],
  files: entries.map(it => it.types),
  compilerOptions: {
    // In the checkout, the packages resolve to their sources.
    paths: Object.fromEntries(entries.map(it => [it.specifier, [it.types]])),
    baseUrl: root,
  },
};

const configOf = ({ folder, report, types }) =>
  ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: join(root, folder, 'package.json'),
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: types,
      bundledPackages: [require(join(root, CORE, 'package.json')).name],
      compiler: { overrideTsconfig, skipLibCheck: true },
      newlineKind: 'lf',
      apiReport: {
        enabled: true,
        reportFileName: report,
        reportFolder: join(root, folder),
        reportTempFolder: scratch,
      },
      tsdocMetadata: { enabled: false },
      messages: {
        extractorMessageReporting: { default: { logLevel: 'none' } },
        tsdocMessageReporting: { default: { logLevel: 'none' } },
      },
    },
  });

const reported = entries.filter(it => it.folder !== CORE);
const configs = reported.map(configOf);
const compilerState = CompilerState.create(configs[0], {
  additionalEntryPoints: entries.map(it => it.types),
});
const outdated = reported.filter((_, index) => {
  const { apiReportChanged, errorCount } = Extractor.invoke(configs[index], {
    compilerState,
    localBuild: write,
    messageCallback: message => {
      message.handled = message.logLevel !== 'error';
    },
  });
  return errorCount > 0 || (apiReportChanged && !write);
});

for (const { folder, report } of outdated)
  console.error(`${folder}/${report} does not match the code.`);
if (outdated.length > 0) {
  console.error('If the change is meant, run: scripts/env yarn api-reports');
  process.exitCode = 1;
}
