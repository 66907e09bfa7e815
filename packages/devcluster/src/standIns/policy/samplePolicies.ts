import { readFileSync } from 'node:fs';
import { type KubeObject, parseManifests } from '../../kubernetes/objects';
import { repoPath } from '../../support/paths';

/** The policies that the demo gives an engine, or its stand-in. */
export function samplePolicies(engine: 'kyverno' | 'gatekeeper'): KubeObject[] {
  const path = repoPath(`packages/devcluster/src/real/${engine}Policies.yaml`);
  return parseManifests(readFileSync(path, 'utf8'));
}
