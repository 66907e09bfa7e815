import {
  describeWithFixtures,
  fixturesPath,
  parseManifests,
  repoPath,
} from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';

/** Prose, and what only a controller writes or the API server proves. */
const IGNORED = ['description', 'example', 'status', 'rule'];

function acceptedBy(path: string) {
  const [{ spec }] = parseManifests(readFileSync(path, 'utf8'));
  const [{ name, schema, subresources }] = spec.versions;
  const essentials = JSON.stringify(schema, (key, value) => {
    if (IGNORED.includes(key)) return undefined;
    if (key === 'required') return value.toSorted();
    // One enum is stated twice over.
    const { allOf, ...rest } = value ?? {};
    return Array.isArray(allOf) ? Object.assign(rest, ...allOf) : value;
  });
  return [spec.names, spec.scope, name, subresources, JSON.parse(essentials)];
}

describeWithFixtures(
  "Our CRDs have the fields, defaults and limits of Polyfea's",
  () => {
    describe.each([
      ['namespaced-class', 'crds-v0.4'],
      ['cluster-class', 'crds-latest'],
    ])('%s', (ours, theirs) => {
      it.each(['microfrontendclasses', 'microfrontends', 'webcomponents'])(
        '%s',
        plural => {
          const file = `polyfea.github.io_${plural}.yaml`;
          expect(
            acceptedBy(repoPath('deploy/crds', ours, `${plural}.yaml`)),
          ).toEqual(acceptedBy(fixturesPath('polyfea', theirs, file)));
        },
      );
    });
  },
);
