import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PATH = join(__dirname, 'builtInSources.jsonl');

/** What Argo CD 3.5.1's built-in sources gave for each case: its objects, or null for a failure. */
export function readRecord(): Map<string, any[] | null> {
  const lines = readFileSync(PATH, 'utf8').trim().split('\n');
  return new Map(lines.map(line => JSON.parse(line)));
}

export function writeRecord(record: Map<string, any[] | null>): void {
  writeFileSync(
    PATH,
    [...record].map(it => `${JSON.stringify(it)}\n`).join(''),
  );
}
