import {
  POLYFEA_API,
  POLYFEA_PLURALS,
} from '@capstan-gitops/core/microfrontends';
import { parseManifests, waitFor } from '@capstan-gitops/devcluster';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { catalogStack } from '../../catalog/__testUtils__/catalogStack';

export const manifestsIn = (folder: string) =>
  readdirSync(folder).flatMap(name =>
    parseManifests(readFileSync(join(folder, name), 'utf8')),
  );

/** `id` is `namespace/name`, or a name alone. */
export function resource(kind: string, id: string, spec = {}, metadata = {}) {
  const [name, namespace] = id.split('/').reverse();
  return {
    apiVersion: kind === 'Service' ? 'v1' : 'polyfea.github.io/v1alpha1',
    kind,
    metadata: { name, namespace, ...metadata },
    spec,
  };
}

export const service = (id: string, app = 'nothing') =>
  resource('Service', id, { selector: { app }, ports: [{ port: 80 }] });

const patience = { timeoutMs: 60_000 };

/**
 * One API server under two names: `lab`, with the controller's rights, and
 * `narrow`, with Roles in the namespace `side` alone. It starts without CRDs.
 */
export function polyfeaLab() {
  let user: string;
  const stack = catalogStack({
    clusters: ['lab'],
    config: () => ({
      kubernetes: {
        clusterLocatorMethods: [
          { type: 'config', clusters: Object.values(stack.locators) },
        ],
      },
      capstan: {
        clusters: [{ name: 'narrow', namespaces: ['side'] }],
        operators: { enabled: false },
        policy: { enabled: false },
        rollouts: { enabled: false },
        microfrontends: { controller: { enabled: true, clusters: ['lab'] } },
      },
    }),
    async prepare() {
      const { lab } = stack.clusters;
      await lab.admin.apply(
        ['shop', 'side'].map(name => ({
          apiVersion: 'v1',
          kind: 'Namespace',
          metadata: { name },
        })),
      );
      ({ user } = await lab.capstanToken({
        optIn: ['microfrontend-controller'],
      }));
      const { token } = await lab.capstanToken({
        serviceAccount: 'narrow',
        namespaces: ['side'],
        optIn: ['microfrontend-classes'],
      });
      stack.locators.narrow = { ...lab.locatorEntry(token), name: 'narrow' };
    },
  });

  const admin = () => stack.clusters.lab.admin;
  const pathOf = ({ kind, metadata }, isNamespaced: boolean) => {
    const scope = `/namespaces/${metadata.namespace ?? 'default'}`;
    return `${POLYFEA_API}${isNamespaced ? scope : ''}/${POLYFEA_PLURALS[kind]}`;
  };
  let installed = [];

  return {
    stack,
    admin,

    /** Replaces the CRDs, and with them every resource. */
    async install(folder: string) {
      await Promise.all(installed.map(crd => admin().delete(crd)));
      for (const crd of installed) {
        await waitFor(
          () =>
            admin()
              .get(crd)
              .then(
                () => false,
                error => error.status === 404,
              ),
          patience,
        );
      }
      installed = manifestsIn(folder);
      await admin().apply(installed);
      const scopes = installed.map(({ spec }) => ({
        name: spec.names.plural,
        namespaced: spec.scope === 'Namespaced',
      }));
      await waitFor(async () => {
        const { resources } = await admin().request('GET', POLYFEA_API);
        expect(resources).toEqual(
          expect.arrayContaining(scopes.map(it => expect.objectContaining(it))),
        );
        for (const { name } of scopes)
          await admin().request('GET', `${POLYFEA_API}/${name}`);
      }, patience);
    },

    /** Unlike an apply, this prunes unknown fields. */
    create(object) {
      const { spec } = installed.find(it => it.spec.names.kind === object.kind);
      const path = pathOf(object, spec.scope === 'Namespaced');
      return admin().request('POST', path, { body: object });
    },

    /** Waits for a status that is about the present spec, and gives it. */
    status: (object, expected: object) =>
      waitFor(
        async () => {
          const { metadata, status } = await admin().get(object);
          const observedGeneration = metadata.generation;
          expect(status).toMatchObject({ ...expected, observedGeneration });
          return status;
        },
        { ...patience, description: `the status of ${object.metadata.name}` },
      ),

    /** From the API server's audit log, as `plural/name/subresource`. */
    writes: () =>
      stack.clusters.lab
        .requests(user)
        .filter(({ verb }) => !['get', 'list', 'watch'].includes(verb))
        .filter(it => it.resource !== 'selfsubjectaccessreviews')
        .map(({ uri }) => uri.split('?')[0].split('/').slice(-3).join('/')),
  };
}
