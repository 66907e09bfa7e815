// Builds the package that is about to be packed. Yarn also packs in a fresh clone,
// to install from a Git URL, so nothing can be taken as built already.
const { execSync } = require('node:child_process');
const { copyFileSync } = require('node:fs');
const { join, resolve } = require('node:path');

const root = resolve(__dirname, '../..');
const run = (command, cwd) => execSync(command, { cwd, stdio: 'inherit' });

if (require(resolve('package.json')).types) run('yarn tsc', root);
run('yarn build');
copyFileSync(join(root, 'LICENSE'), 'LICENSE');
