// Closes scripts/test. Arguments: Jest's report, then STAGE:STATUS:SECONDS for each stage.
const { existsSync, readFileSync } = require('node:fs');
const { relative } = require('node:path');

const TEST_STAGES = ['unit', 'integration', 'browser'];
const SLOWEST_SHOWN = 10;

const [path, ...outcomes] = process.argv.slice(2);
const report = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
const suites = (report.testResults ?? []).map(suite => ({
  name: relative('.', suite.name),
  stage: /\.(integration|browser)\.test\.ts$/.exec(suite.name)?.[1] ?? 'unit',
  seconds: Math.round((suite.endTime - suite.startTime) / 1000),
  hasFailed: suite.status === 'failed',
  failedTests: suite.assertionResults.filter(it => it.status === 'failed')
    .length,
}));

if (suites.length > 0) console.log('\nSlowest suites:');
for (const { name, seconds } of suites
  .toSorted((a, b) => b.seconds - a.seconds)
  .slice(0, SLOWEST_SHOWN))
  console.log(`${String(seconds).padStart(5)} s  ${name}`);

/** A stage can fail with no failed test: a lint error, or a suite that does not load. */
function failuresOf(stage, status) {
  const failed = suites.filter(it => it.hasFailed);
  // The test stages share one run of Jest, and so its status.
  if (!TEST_STAGES.includes(stage) || failed.length === 0)
    return status === '0' ? 0 : 1;
  return failed
    .filter(it => it.stage === stage)
    .reduce((sum, it) => sum + Math.max(it.failedTests, 1), 0);
}

console.log();
let failed = 0;
for (const outcome of outcomes) {
  const [stage, status, seconds] = outcome.split(':');
  const failures = failuresOf(stage, status);
  const note = TEST_STAGES.includes(stage) ? ' for all tests' : '';
  failed += failures;
  console.log(
    `${stage.padEnd(12)} ${failures ? 'FAILED' : 'ok    '} ${seconds} s${note}`,
  );
}

const passed = report.numPassedTests ?? 0;
const skipped = (report.numPendingTests ?? 0) + (report.numTodoTests ?? 0);
console.log(`\n${passed} passed, ${failed} failed, ${skipped} skipped`);
process.exitCode = failed > 0 ? 1 : 0;
