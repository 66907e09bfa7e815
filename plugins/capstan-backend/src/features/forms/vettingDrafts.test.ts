import { parseKatalog, reviewInput } from '@capstan-gitops/core/forms';
import { ComponentAnnotations } from './ComponentAnnotations';
import { DeliveryChecks } from './delivery/DeliveryChecks';
import { dryRunDraft } from './dryRun';
import { requireNoTakeover } from './nameConflicts';
import { ownerViolations } from './owners';

const { targets } = parseKatalog(
  'katalog.yaml',
  `apiVersion: orkestra.orkspace.io/v1
kind: Katalog
spec:
  crds:
    shop:
      apiTypes: {group: acme.dev, version: v1, kind: Shop, plural: shops}
      serve: {enabled: true, namespace: apps, labels: {team: {label: Team}}}
      operatorBox:
        onReconcile:
          deployments: [{name: '{{ getLabel . "team" }}', image: shop}]
`,
);
const git = { url: 'https://git.example.com/acme/gitops', folder: '' };
const form = { target: targets[0], settings: { cluster: 'staging', git } };
const componentAnnotations = new ComponentAnnotations('farm.io');

function draftOf(name, team) {
  const review = reviewInput(form.target, { name, team }, {});
  return {
    ...review,
    resource: componentAnnotations.stamp(form, review),
    crd: { cluster: 'staging', state: 'live', complete: true },
  };
}

describe('a cluster that gives no verdict', () => {
  const answering = status => async () => ({
    status,
    body: { message: 'etcd is busy' },
  });
  const hangingUp = () => Promise.reject(new Error('socket hang up'));
  const mirrorOf = request => ({
    clusters: () => [{ name: 'staging' }],
    request,
  });
  const deliveries = { requireDeliverable: async () => {} };
  const takeOver = request =>
    requireNoTakeover(
      { deliveries, mirror: mirrorOf(request) },
      form,
      draftOf('till', 'red'),
    );

  it.each([
    ['an error', answering(500)],
    ['no answer', hangingUp],
  ])('frees no name with %s', async (_, request) => {
    await expect(takeOver(request)).rejects.toMatchObject({
      name: 'ServiceUnavailableError',
      message: 'staging could not say whether the name is free. Try again.',
    });
    await expect(takeOver(answering(404))).resolves.toBeUndefined();
  });

  it.each([
    ['an error', answering(500), 'etcd is busy'],
    ['no answer', hangingUp, 'socket hang up'],
  ])('passes no dry run with %s', async (_, request, cause) => {
    expect(
      await dryRunDraft(mirrorOf(request), form, draftOf('till', 'red'), false),
    ).toEqual([
      expect.stringMatching(`^Shop till had no dry run.*${cause}`),
      expect.stringMatching(`^Deployment red had no dry run.*${cause}`),
    ]);
  });
});

describe('a catalog that cannot vouch for the owner', () => {
  const judge = catalog =>
    ownerViolations(
      {
        auth: { getOwnServiceCredentials: async () => ({}) },
        catalog,
        componentAnnotations,
      },
      { form, caller: {} },
      draftOf('till', 'red').resource,
    );

  it('gives a warning if it has no groups at all', async () => {
    expect(
      await judge({
        getEntityByRef: async () => undefined,
        getEntities: async () => ({ items: [] }),
      }),
    ).toMatchObject([
      {
        key: 'team',
        severity: 'warning',
        message: 'Team red could not be checked, as the catalog has no groups',
      },
    ]);
  });

  it('stops the submission if it fails', async () => {
    await expect(
      judge({ getEntityByRef: () => Promise.reject(new Error('timeout')) }),
    ).rejects.toThrow('The catalog could not say whether red exists: timeout');
  });
});

describe('what only the folder or the CRD shows', () => {
  const snapshot = {
    filesUnder: async () => [{ path: 'till.yaml', oid: '1' }],
    read: async () =>
      Buffer.from(JSON.stringify(draftOf('till', 'red').resource)),
  };
  const deliveries = () =>
    new DeliveryChecks({
      config: { workloads: { annotationPrefix: 'farm.io' } },
      forms: { remoteOf: () => ({ read: (_, use) => use(snapshot) }) },
      formIndex: { targets: () => targets },
    });

  it("refuses a child that another file's resource has, before any cluster does", async () => {
    const submit = draft => deliveries().requireDeliverable(form, draft);
    await expect(submit(draftOf('cart', 'red'))).rejects.toMatchObject({
      name: 'ConflictError',
      message:
        'Deployment red belongs to Shop till, in till.yaml. Choose another name.',
    });
    await expect(submit(draftOf('cart', 'blue'))).resolves.toBeUndefined();
    await expect(
      submit({ ...draftOf('till', 'red'), base: { path: 'till.yaml' } }),
    ).resolves.toBeUndefined();
  });

  it.each([
    ['live', [], []],
    ['not-installed', [{ file: 'katalog.yaml', message: 'why' }], []],
    ['stale', [], ['why']],
  ])(
    'judges direct delivery by a CRD that is %s',
    async (state, stoppages, unchecked) => {
      expect(
        await deliveries().ofForm(
          {},
          {
            ...form,
            settings: { delivery: 'apply' },
            crd: { get: async () => ({ crd: { state, reason: 'why' } }) },
          },
        ),
      ).toMatchObject({ stoppages, unchecked });
    },
  );
});
