import { join } from 'node:path';
import { isPresent } from '../../repository/Source';

export function findKustomization(directory: string): string | undefined {
  return ['kustomization.yaml', 'kustomization.yml', 'Kustomization']
    .map(name => join(directory, name))
    .find(isPresent);
}
