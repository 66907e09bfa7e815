import { readFileSync, writeFileSync } from 'node:fs';
import type { KubeObject } from '../../kubernetes/objects';
import { repoPath } from '../../support/paths';

const pathOf = (scene: string) =>
  repoPath(`packages/devcluster/src/standIns/policy/records/${scene}.jsonl`);

/** What the real Kyverno and Gatekeeper wrote in one scene, with the objects that it is about. */
export function policyRecord(scene: string): KubeObject[] {
  return readFileSync(pathOf(scene), 'utf8')
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));
}

/** Replaces a record, if CAPSTAN_RECORD is 1. */
export function keepPolicyRecord(scene: string, objects: KubeObject[]): void {
  if (process.env.CAPSTAN_RECORD !== '1') return;
  const lines = objects.map(object => `${JSON.stringify(object)}\n`);
  writeFileSync(pathOf(scene), lines.join(''));
}
