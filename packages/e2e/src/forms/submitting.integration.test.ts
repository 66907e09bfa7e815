import { waitFor } from '@capstan-gitops/devcluster';
import { deliveryTests } from './__testUtils__/deliveryTests';
import { editingTests } from './__testUtils__/editingTests';
import { reloadingTests } from './__testUtils__/reloadingTests';
import { retiringTests } from './__testUtils__/retiringTests';
import { stoppingTests } from './__testUtils__/stoppingTests';
import { pathOf, submittingStack } from './__testUtils__/submittingStack';
import { tenancyTests } from './__testUtils__/tenancyTests';

const forms = submittingStack();
const { stack, schemaOf, call, send, file, committed, auditLines } = forms;

describe('a form', () => {
  it('is completed from the live CRD, or says that it is not', async () => {
    const { items } = await stack.json('/api/capstan/v1/schema');
    expect(items.map(it => `${it.target} ${it.delivery}`)).toEqual([
      'shop push',
      'cache apply',
      'queue github',
      'topic gitlab',
    ]);
    expect(await schemaOf('shop')).toMatchObject({
      required: ['team', 'image'],
      order: [
        'team',
        'image',
        'size',
        'backup',
        'replicas',
        'canary.myorg.io',
        'ticket',
      ],
      fields: {
        image: { hint: 'What to run.' },
        size: { type: 'enum', default: 'small' },
        backup: { type: 'boolean', default: true },
        replicas: { type: 'integer', default: 2, maximum: 9 },
      },
      crd: { state: 'live', complete: true },
    });
    expect((await schemaOf('topic')).crd).toMatchObject({
      state: 'not-installed',
      complete: false,
    });
    expect((await call('/api/capstan/v1/schema?target=nothing')).status).toBe(
      400,
    );
  });

  it('previews violations, visible fields, children and each dry run', async () => {
    const { body: wrong } = await send('preview', {
      name: 'a',
      team: 'Team A!',
    });
    expect(wrong.violations).toEqual([
      {
        field: 'team',
        key: 'team',
        message: 'Team must be a DNS name',
        severity: 'error',
      },
    ]);
    expect(wrong.visible).not.toContain('ticket');

    const { body } = await send('preview?dryRun=true', {
      target: 'queue',
      name: 'a',
      'canary.myorg.io': true,
    });
    expect(body.visible).toContain('ticket');
    expect(body.resource.dryRun.state).toBe('not-permitted');
    expect(body.children).toMatchObject([
      { object: { spec: { replicas: 1 } }, dryRun: { state: 'passed' } },
    ]);
  });
});

describe('POST /v1/apply', () => {
  it('answers 422 with violations, its own and the API server’s', async () => {
    expect(await send('apply', { name: 'a', team: 'Team A!' })).toMatchObject({
      status: 422,
      body: {
        accepted: false,
        message: 'Team must be a DNS name',
        violations: [{ field: 'team' }],
      },
    });
    expect(await send('apply', {})).toMatchObject({
      status: 422,
      body: {
        violations: [{ field: 'metadata.name', message: 'name is required' }],
      },
    });
    expect(await send('apply', { name: 'a', image: 'banned' })).toMatchObject({
      status: 422,
      body: { message: expect.stringContaining('that image is banned') },
    });
    const message = expect.stringMatching(/^Image: .*too old/);
    for (const route of ['apply', 'preview?dryRun=true'])
      expect(
        (await send(route, { name: 'a', image: 'old' })).body.violations,
      ).toMatchObject([{ field: 'spec.image', key: 'image', message }]);
    const { body } = await send('apply', {
      name: 'a',
      image: 'shop:latest',
      replicas: 10,
    });
    expect(body.violations.map(it => it.message)).toEqual([
      body.message,
      'Pin the tag',
    ]);
    expect(await file(pathOf('a'))).toBeUndefined();
  });

  it.each(
    [
      ['apply', '{"target":', 400, 'not JSON'],
      ['apply', '{"target":"nothing"}', 400, 'Unknown target'],
      [
        'apply',
        '{"target":"shop","name":"../../a","team":"t","image":"i"}',
        400,
        'name',
      ],
      ['apply?dryrun=true', '{"target":"shop"}', 400, 'dryrun'],
      ['apply?version=..', '{"target":"shop"}', 400, 'version'],
      ['apply', `{"a":${'['.repeat(99)}${']'.repeat(99)}}`, 400, 'nested'],
      ['apply', `"${'x'.repeat(70_000)}"`, 413, '64 KiB'],
    ].map(([route, body, status, cause]) => ({ route, body, status, cause })),
  )(
    'refuses with $status and "$cause"',
    async ({ route, body, status, cause }) => {
      expect(
        await call(`/api/capstan/v1/${route}`, undefined, body),
      ).toMatchObject({
        status,
        body: { accepted: false, message: expect.stringContaining(`${cause}`) },
      });
    },
  );

  it('refuses an owner who is not in the catalog, and names the nearest', async () => {
    const message =
      'Team paymnets is not a group in the catalog. Did you mean payments?';
    for (const route of ['apply', 'preview'])
      expect(
        (await send(route, { name: 'lost', team: 'paymnets' }, 'retail')).body
          .violations,
      ).toMatchObject([{ key: 'team', severity: 'error', message }]);
    expect(await file(pathOf('lost'))).toBeUndefined();

    await send('apply', { name: 'kept' });
    const moved = await send('apply?update=true', {
      name: 'kept',
      team: 'paymnets',
    });
    expect(moved.status).toBe(422);
  });

  it('writes nothing on a dry run', async () => {
    expect(
      await send('apply?dryRun=true', { name: 'dry', image: 'shop:latest' }),
    ).toMatchObject({
      status: 200,
      body: { accepted: true, dryRun: true, warnings: ['Pin the tag'] },
    });
    expect(await file(pathOf('dry'))).toBeUndefined();
  });

  it('commits as the submitter, keeps false and 0, and is audited', async () => {
    const { body } = await send(
      'apply',
      { name: 'till', backup: false, replicas: 0, extra: 1 },
      'payments',
    );
    expect(body).toMatchObject({
      accepted: true,
      name: 'till',
      namespace: 'apps',
      kind: 'Shop',
      apiVersion: 'platform.myorg.io/v1',
    });
    const { metadata, spec } = await committed('till');
    expect(spec).toEqual({
      image: 'shop:1',
      size: 'small',
      backup: false,
      replicas: 0,
    });
    expect(metadata.annotations).toEqual({
      'canary.myorg.io': 'false',
      'farm.io/component': 'till',
      'farm.io/owner': 'payments',
      'capstan/form': 'shop',
    });
    const commit = await (await fetch(stack.git.commitUrl(body.commit))).text();
    expect(commit).toMatch(
      /Author: payments-dev[^]*Submitted-by: user:default\/payments-dev/,
    );
    expect(
      (
        await call(
          new URL(body.pollUrl).href.replace(stack.backstage.url, ''),
          'payments',
        )
      ).body.phase,
    ).toBe('written');
    await waitFor(
      () =>
        auditLines('succeeded', body.commit, 'user:default/payments-dev')
          .length > 0,
    );
  });

  it('lands simultaneous submissions, but only one of a name', async () => {
    const names = ['one', 'two', 'twin', 'twin'];
    const answers = await Promise.all(
      names.map((name, index) =>
        send('apply', { name, image: `shop:${index}` }),
      ),
    );
    expect(answers.map(it => it.status).sort()).toEqual([200, 200, 200, 409]);
    const winner = answers[2].status === 200 ? 2 : 3;
    const files = await Promise.all(['one', 'two', 'twin'].map(committed));
    expect(files.map(it => it.spec)).toMatchObject(
      [0, 1, winner].map(index => ({ image: `shop:${index}` })),
    );

    expect(
      (await send('apply?update=true', { name: 'twin', image: 'shop:9' }))
        .status,
    ).toBe(200);
    expect((await committed('twin')).spec).toMatchObject({ image: 'shop:9' });
  });

  it('does not take over a resource that only the cluster has', async () => {
    await stack.clusters.staging.admin.apply({
      apiVersion: 'platform.myorg.io/v1',
      kind: 'Shop',
      metadata: { name: 'older', namespace: 'apps' },
    });
    expect(await send('apply', { name: 'older' })).toMatchObject({
      status: 409,
      body: { message: expect.stringContaining('exists already in staging') },
    });
  });

  it("does not take over another's object with a child, and says so in the preview", async () => {
    const { admin } = stack.clusters.staging;
    const leaveChildOf = async (target: string, name: string) => {
      const { body } = await send('preview', { target, name });
      await admin.apply(body.children[0].object);
    };
    await leaveChildOf('cache', 'theirs');
    const message = expect.stringContaining(
      'Deployment theirs-deployment exists already in staging, and does not belong to Shop apps/theirs',
    );
    expect(await send('apply', { name: 'theirs' })).toMatchObject({
      status: 409,
      body: { message },
    });
    await leaveChildOf('shop', 'ours');
    // A preview does not wait long for the cluster.
    await waitFor(async () => {
      const violationsOf = async (name: string) =>
        (await send('preview?dryRun=true', { name })).body.violations;
      expect(await violationsOf('theirs')).toMatchObject([
        { key: 'name', severity: 'error', message },
      ]);
      expect(await violationsOf('ours')).toMatchObject([
        { key: 'name', severity: 'warning' },
      ]);
    });
  });
});

editingTests(forms);

retiringTests(forms);

tenancyTests(forms);

deliveryTests(forms);

stoppingTests(forms);

reloadingTests(forms);
