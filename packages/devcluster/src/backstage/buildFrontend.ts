import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { tryLock } from '../support/lock';
import { readTree, repoPath } from '../support/paths';
import { startDaemon } from '../support/processes';
import { waitFor } from '../support/waitFor';

const CACHE = repoPath('.cache/frontend');
const BUILDS_KEPT = 5;
const TEST_FILE = /\.test\.tsx?$|__testUtils__/;

/** The app's folder and those of the workspace packages that it depends on. */
function workspacesOf(dir: string, found = new Set<string>()): Set<string> {
  found.add(dir);
  const manifest = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
  for (const [name, range] of Object.entries(manifest.dependencies ?? {})) {
    if (String(range).startsWith('workspace:')) {
      workspacesOf(repoPath('node_modules', name), found);
    }
  }
  return found;
}

function hashOfSources(): string {
  const hash = createHash('sha256').update(readFileSync(repoPath('yarn.lock')));
  const folders = [...workspacesOf(repoPath('packages/app'))].map(dir =>
    join(dir, 'src'),
  );
  for (const folder of [...folders, repoPath('packages/app/public')]) {
    const files = Object.entries(readTree(folder));
    hash.update(
      JSON.stringify(files.filter(([path]) => !TEST_FILE.test(path))),
    );
  }
  return hash.digest('hex').slice(0, 16);
}

async function build(target: string) {
  const logFile = join(CACHE, 'build.log');
  writeFileSync(logFile, '');
  // The backend puts the real addresses into the page when it serves it.
  const placeholder = 'http://127.0.0.1:7007';
  const builder = startDaemon({
    name: 'the frontend build',
    command: process.execPath,
    args: [repoPath('node_modules/.bin/backstage-cli'), 'package', 'build'],
    cwd: repoPath('packages/app'),
    logFile,
    env: {
      NODE_ENV: 'production',
      APP_CONFIG_app_baseUrl: placeholder,
      APP_CONFIG_backend_baseUrl: placeholder,
    },
  });
  if ((await builder.exited) !== 'exit code 0') {
    throw new Error(
      `The frontend build failed:\n${builder.logs().slice(-4000)}`,
    );
  }
  mkdirSync(target, { recursive: true });
  writeFileSync(join(target, 'package.json'), '{}');
  renameSync(repoPath('packages/app/dist'), join(target, 'dist'));
}

function removeOldBuilds() {
  readdirSync(CACHE, { withFileTypes: true })
    .filter(entry => entry.isDirectory())
    .map(entry => join(CACHE, entry.name))
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)
    .slice(BUILDS_KEPT)
    .forEach(dir => rmSync(dir, { recursive: true, force: true }));
}

/**
 * Builds packages/app unless these very sources have been built, and gives the build's
 * folder. Each build has its own, so a new one does not disturb a running Backstage.
 */
export async function buildFrontend(onBuild?: () => void): Promise<string> {
  const target = join(CACHE, hashOfSources());
  const isBuilt = () => existsSync(join(target, 'dist'));
  if (isBuilt()) return target;

  onBuild?.();
  mkdirSync(CACHE, { recursive: true });
  const lock = await waitFor(
    () => {
      const attempt = tryLock(join(CACHE, 'lock'));
      return 'release' in attempt && attempt;
    },
    {
      timeoutMs: 900_000,
      intervalMs: 500,
      description: 'another frontend build to end',
    },
  );
  try {
    if (!isBuilt()) await build(target);
    removeOldBuilds();
  } finally {
    lock.release();
  }
  return target;
}
