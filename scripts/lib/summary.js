// Closes scripts/test. Arguments: the folder of Jest's reports, then STAGE:STATUS:SECONDS for each stage.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

const [reports, ...outcomes] = process.argv.slice(2);
const total = { passed: 0, failed: 0, skipped: 0 };

console.log();
for (const outcome of outcomes) {
  const [stage, status, seconds] = outcome.split(':');
  const path = join(reports, `${stage}.json`);
  const report = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {};
  const ok = status === '0';
  total.passed += report.numPassedTests ?? 0;
  total.skipped += (report.numPendingTests ?? 0) + (report.numTodoTests ?? 0);
  // A stage can fail with no failed test: a lint error, or a suite that does not load.
  total.failed += Math.max(report.numFailedTests ?? 0, ok ? 0 : 1);
  console.log(`${stage.padEnd(12)} ${ok ? 'ok    ' : 'FAILED'} ${seconds} s`);
}

console.log(
  `\n${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`,
);
process.exitCode = total.failed > 0 ? 1 : 0;
