import { waitFor } from '@capstan-gitops/devcluster';
import { workload } from '../catalog/__testUtils__/manifests';
import {
  composition,
  installed,
} from '../operators/__testUtils__/compositionManifests';
import {
  annotated,
  crashing,
  eventOf,
  infrastructureStack,
  manifests,
} from './__testUtils__/infrastructureStack';

const { bucket, claimOf, condition, failing, madeBy, object } = manifests;
const { ownedBy, refTo, store, storeOf, webApp, HOURS_AGO, READY } = manifests;

const stack = infrastructureStack();
const { put, read, shows } = stack;
const cluster = () => stack.clusters.production;

const DENIED = 'cannot create bucket: AccessDenied';

/** A namespaced composite with one bucket, which is a Resource of that name. */
const resource = (id, conditions, keys = {}) =>
  annotated(
    { title: id.split('/')[1], ...keys },
    storeOf(
      id,
      [bucket(id, conditions)],
      conditions === READY ? READY : undefined,
    ),
  );

const dependent = (id, ...names) =>
  cluster().admin.apply(
    workload(id, {
      component: id.split('/')[1],
      'depends-on': names.map(it => `resource:${it}`).join(),
    }),
  );

const invoke = async (team, action, entityRef) => {
  const path = `/api/capstan/.backstage/actions/v1/actions/capstan:${action}/invoke`;
  return (await stack.ask(team, path, { entityRef })).body.output;
};

describe('a tree that fails', () => {
  const cause = {
    object: { kind: 'Bucket', name: 'logs' },
    message: DENIED,
    since: HOURS_AGO,
  };
  const dependency = 'resource:default/logs';
  beforeAll(async () => {
    put(...resource('shop/logs', failing(DENIED)));
    await dependent('shop/cart', 'logs');
    await dependent('till/checkout', 'logs');
    const settled = { trees: [{ causes: [cause] }], gaps: [] };
    await shows('retail', 'resource:logs', settled);
  });

  it('leads with the deepest cause, for its owner and for a service', async () => {
    const tree = {
      kind: 'Store',
      environment: 'production',
      health: 'degraded',
      children: [{ kind: 'Bucket', isCause: true }],
      causes: [cause],
    };
    const answer = { trees: [tree], withheld: [], gaps: [] };
    for (const team of ['retail', undefined])
      expect((await read(team, 'resource:logs')).body).toMatchObject(answer);
  });

  it("shows on its team's dependents, and leaves their health alone", async () => {
    await shows('retail', 'component:cart', { trees: [{ dependency }] });
    const { placements, infrastructure } = (
      await read('retail', 'component:cart', 'deployments')
    ).body;
    expect(infrastructure).toMatchObject([
      { dependency, environment: 'production', health: 'degraded', cause },
    ]);
    expect(placements[0].health).not.toBe('degraded');
  });

  it('tells MCP clients the same', async () => {
    await shows('retail', 'component:cart', { trees: [{ dependency }] });
    expect(await invoke(undefined, 'diagnose', 'cart')).toMatchObject({
      infrastructure: [{ cause }],
    });
    expect(await invoke(undefined, 'get-infrastructure', 'cart')).toMatchObject(
      {
        trees: [{ causes: [cause] }],
      },
    );
  });

  it('refuses another team, and says whom to ask', async () => {
    expect(await read('payments', 'resource:logs')).toMatchObject({
      status: 403,
      body: { error: { message: expect.stringContaining('Ask retail') } },
    });
  });

  it('tells a team that merely depends on it only that it fails, since when and whose it is', async () => {
    const told = {
      dependency,
      environment: 'production',
      owner: 'group:default/retail',
      since: HOURS_AGO,
    };
    const answer = await shows('payments', 'component:checkout', {
      withheld: [{}],
    });
    expect(answer.trees).toEqual([]);
    expect(answer.withheld).toEqual([
      { ...told, isFailing: true, reason: expect.stringContaining('retail') },
    ]);
    const { body } = await read(
      'payments',
      'component:checkout',
      'deployments',
    );
    expect(body.infrastructure).toEqual([{ ...told, health: 'degraded' }]);
    const events = await stack.eventsOf(
      'payments',
      'component:checkout',
      bucket('shop/logs'),
    );
    expect(events.status).toBe(404);
  });
});

it('shows a tree to the teams that it is shared with', async () => {
  put(...resource('shop/shared', READY, { 'shared-with': 'payments' }));
  await shows('payments', 'resource:shared', { trees: [{ name: 'shared' }] });
  expect((await read('stores', 'resource:shared')).status).toBe(403);
});

it('sends no Secret, private value or forged reference by any way', async () => {
  const wanted = 'planted-wanted-value';
  const observed = 'planted-observed-value';
  const words = `cannot set ${wanted} on ${observed}: AccessDenied`;
  const own = bucket('till/vault', failing(words), {
    spec: { forProvider: { policy: wanted } },
    status: { atProvider: { endpoint: observed } },
  });
  const secret = object('v1', 'Secret', 'till/planted-name', {
    data: { password: btoa('planted-password') },
  });
  const foreign = bucket('shop/private', failing('planted by retail'), {
    metadata: { annotations: { 'crossplane.io/external-name': 'planted' } },
  });
  const [claim, composite, ...parts] = claimOf('till/vault', [own, secret]);
  composite.spec.resourceRefs.push(refTo(foreign), refTo(bucket('shop/none')));
  put(...storeOf('shop/private', [foreign]), eventOf(foreign, 'planted too'));
  put(eventOf(own, words), eventOf(composite, words));
  put(...annotated({ title: 'vault' }, [claim, composite, ...parts]));
  const signals = await stack.listen('payments', 'resource:default/vault');

  const answer = await shows('payments', 'resource:vault', {
    trees: [
      {
        children: [
          {
            hasSecrets: true,
            children: [
              { message: expect.stringContaining('AccessDenied') },
              { absence: 'missing' },
              { absence: 'missing' },
            ],
          },
        ],
      },
    ],
  });
  const absent = answer.trees[0].children[0].children.slice(1);
  expect({ ...absent[0], name: '' }).toEqual({ ...absent[1], name: '' });
  const eventsOf = it => stack.eventsOf('payments', 'resource:vault', it);
  const events = [await eventsOf(own), await eventsOf(composite)];
  for (const { body } of events)
    expect(body.events).toMatchObject([
      { type: 'warning', message: expect.stringContaining('AccessDenied') },
    ]);
  for (const it of [secret, foreign])
    expect((await eventsOf(it)).status).toBe(404);
  const inbox = await waitFor(async () => {
    const all = await stack.inbox('payments', 'vault');
    expect(all).toHaveLength(1);
    return all;
  });
  put(ownedBy(composite, { ...own, status: { conditions: READY } }));
  await waitFor(() => signals.received.length > 0);
  signals.close();

  const sent = [
    answer,
    events,
    inbox,
    signals.received,
    await read('payments', 'resource:vault', 'deployments'),
    await invoke(undefined, 'diagnose', 'resource:vault'),
    await stack.get('resource:default/vault'),
    stack.backstage.logs(),
  ];
  expect(JSON.stringify(sent)).not.toMatch(/planted|cGxhbnRlZ/);
  const requests = cluster()
    .requests()
    .filter(it => it.user.includes('capstan'));
  expect(requests.filter(it => it.resource === 'events')).not.toEqual([]);
  expect(JSON.stringify(requests)).not.toMatch(/secrets|planted|private/);
});

it('gives nothing of a namesake to the team that the catalog remembers', async () => {
  const composite = (owner, conditions) =>
    annotated({ component: 'ledger', owner }, [
      object(`${manifests.GROUP}/v1`, 'XDatabase', 'ledger', {
        metadata: { uid: owner },
        conditions,
      }),
    ])[0];
  await cluster().admin.apply(workload('shop/ledger', { component: 'ledger' }));
  put(composite('retail', READY));
  await shows('retail', 'component:ledger', { trees: [{ health: 'healthy' }] });
  put(composite('stores', failing('of stores alone')));
  const answers = [];
  await waitFor(async () => {
    const { status, body } = await read('retail', 'component:ledger');
    answers.push(body);
    expect(status === 403 || body.trees.length === 0).toBe(true);
  });
  expect(JSON.stringify(answers)).not.toContain('of stores alone');
});

it('blames the crash loop that an active instance hides, and leaves the notification to the workload', async () => {
  const instance = webApp('depot/site', 'Deployment.apps');
  const [deployment, ...below] = crashing('depot/site');
  const composed = [madeBy(instance, deployment)];
  put(instance, ...annotated({ component: 'site' }, composed), ...below);
  const message = expect.stringMatching(/crash/i);
  const causes = [{ role: 'workload', health: 'degraded', message }];
  await shows('stores', 'component:site', {
    trees: [{ phase: 'ACTIVE', health: 'degraded', causes }],
  });
  const placements = [{ instance: { kind: 'WebApp', name: 'site' } }];
  await shows('stores', 'component:site', { placements }, 'deployments');

  // This one has to wait longer than the instance would.
  put(...resource('shop/slow', manifests.CREATING));
  await waitFor(async () =>
    expect(await stack.inbox('retail', 'slow')).toMatchObject([
      { title: 'slow has stuck infrastructure in production' },
    ]),
  );
  expect(await stack.inbox('stores', 'site')).toMatchObject([
    { topic: 'rollouts' },
  ]);
});

it('takes from a warning Event what the conditions do not say', async () => {
  const unsynced = condition(
    'Synced',
    'False',
    'ReconcileError',
    'Unsynced resources: a',
  );
  const composite = store(
    'till/invalid',
    [refTo(bucket('till/a'))],
    [unsynced],
  );
  put(...annotated({ title: 'invalid' }, [composite]));
  await shows('payments', 'resource:invalid', {
    trees: [{ health: 'degraded' }],
  });
  put(eventOf(composite, 'cannot apply a: region is required'));
  await waitFor(async () => {
    const { body } = await read('payments', 'resource:invalid');
    expect(body.trees[0].causes[0].message).toMatch(
      /Unsynced.*region is required/,
    );
  });
});

it('blames the provider or function that is down, and says when it is back', async () => {
  const { CLOUD } = manifests;
  const objectRefs = [
    { kind: 'CustomResourceDefinition', name: `queues.${CLOUD}` },
  ];
  function packageOf(kind, name, options) {
    const [own, revision, runtime] = installed(kind, name, 'v1', options);
    const status = {
      ...runtime.status,
      readyReplicas: 0,
      availableReplicas: 0,
    };
    return [own, revision, options.failure ? { ...runtime, status } : runtime];
  }
  const provider = failure =>
    packageOf('Provider', 'queues', { failure, objectRefs });
  const queue = object(`${CLOUD}/v1`, 'Queue', 'depot/jobs', {
    spec: { forProvider: {} },
  });
  const composite = store('depot/uncomposed', [], failing('deadline exceeded'));
  composite.spec.crossplane.compositionRef = { name: 'templated' };
  put(
    ...provider('cannot pull'),
    ...packageOf('Function', 'template', { failure: 'cannot start' }),
    composition('templated', 'template'),
    ...annotated({ title: 'jobs' }, storeOf('depot/jobs', [queue])),
    ...annotated({ title: 'uncomposed' }, [composite]),
  );
  const blames = (name, title, message) =>
    shows('stores', `resource:${name}`, {
      trees: [
        {
          health: 'degraded',
          causes: [{ title: expect.stringMatching(title), message }],
        },
      ],
    });
  await blames('jobs', /Provider queues is down.*Queue jobs/, 'cannot pull');
  await blames(
    'uncomposed',
    /Function template is down/,
    'cannot start. Its own last report: deadline exceeded',
  );

  const signals = await stack.listen('stores', 'resource:default/jobs');
  put(...provider(undefined));
  await waitFor(() => signals.received.length > 0);
  signals.close();
  await shows('stores', 'resource:jobs', {
    trees: [{ health: 'progressing' }],
  });
});

it("signals a change in a dependency's tree, and a new dependency", async () => {
  const [composite, part] = resource('depot/stock', READY);
  put(composite, part);
  await dependent('depot/shelf', 'stock', 'later');
  const signals = await stack.listen('stores', 'component:default/shelf');
  const trees = [{ children: [{ health: 'healthy' }] }];
  await shows('stores', 'component:shelf', { trees });
  await read('stores', 'component:shelf', 'deployments');
  /** Reads only after a signal, as a page does. */
  async function follows(change, type, expected, route = undefined) {
    signals.received.length = 0;
    change();
    await waitFor(async () => {
      expect(signals.received.splice(0)).toContainEqual({ type });
      expect(
        (await read('stores', 'component:shelf', route)).body,
      ).toMatchObject(expected);
    });
  }
  const fail = text => () =>
    put({ ...part, status: { conditions: failing(text) } });
  const saying = message => [{ causes: [{ message }] }];
  await follows(fail('one'), 'infrastructure.updated', {
    trees: saying('one'),
  });
  const infrastructure = [{ cause: { message: 'two' } }];
  await follows(
    fail('two'),
    'rollout.updated',
    { infrastructure },
    'deployments',
  );
  await follows(
    () => put(...resource('depot/later', READY)),
    'infrastructure.updated',
    {
      trees: [{ name: 'stock' }, { name: 'later' }],
    },
  );
  signals.close();
});

it('leaves it to a strict policy alone when ownersOnly is off', async () => {
  put(...resource('depot/crates', failing(DENIED)));
  await dependent('till/printer', 'crates');
  await shows('payments', 'component:printer', {
    withheld: [{ isFailing: true }],
  });
  try {
    await stack.restart({
      host: { ownersOnly: true },
      capstan: { infrastructure: { ownersOnly: false } },
    });
    await shows('stores', 'resource:crates', {
      trees: [{ health: 'degraded' }],
    });
    const { body } = await read('payments', 'component:printer');
    expect(body.trees).toEqual([]);
    expect(body.withheld).toEqual([
      {
        dependency: 'resource:default/crates',
        environment: 'production',
        owner: 'group:default/stores',
        reason: expect.stringContaining('capstan.entity.read'),
      },
    ]);
  } finally {
    await stack.restart();
  }
});

it('says that Events are forbidden, and which role is missing', async () => {
  const [composite, part] = resource('shop/quiet', READY);
  put(composite, part);
  await shows('retail', 'resource:quiet', {
    trees: [{ children: [{ health: 'healthy' }] }],
  });
  const { admin } = cluster();
  try {
    for (const name of ['diagnosis', 'flagger', 'infrastructure', 'operators'])
      await admin.delete(
        object(
          'rbac.authorization.k8s.io/v1',
          'ClusterRole',
          `capstan-${name}`,
        ),
      );
    const forbidden = {
      state: 'forbidden',
      reason: expect.stringContaining('deploy/rbac/infrastructure.yaml'),
    };
    const { body } = await stack.eventsOf('retail', 'resource:quiet', part);
    expect(body).toEqual({ gaps: [expect.objectContaining(forbidden)] });

    await stack.restart();
    await shows('retail', 'resource:quiet', {
      trees: [{ name: 'quiet', absence: 'unread', health: 'unknown' }],
      gaps: [forbidden],
    });
  } finally {
    await cluster().capstanToken();
    await stack.restart();
  }
});

it('notifies once, across a restart in an outage, and again at the recovery', async () => {
  const ref = 'resource:receipts';
  const told = expected =>
    waitFor(async () =>
      expect(await stack.inbox('retail', 'receipts')).toMatchObject([expected]),
    );
  put(...resource('shop/receipts', failing(`${DENIED}, request 1`)));
  const first = {
    title: 'receipts has failing infrastructure in production',
    description: expect.stringMatching(
      /Bucket receipts.*AccessDenied, request 1/,
    ),
    link: '/catalog/default/resource/receipts/infrastructure',
    severity: 'high',
  };
  await told(first);
  put(...resource('shop/receipts', failing(`${DENIED}, request 2`)));

  await cluster().stopApiServer();
  try {
    await stack.restart();
    await shows('retail', ref, {
      trees: [{ name: 'receipts', absence: 'unread' }],
      gaps: [{ cluster: 'production', state: 'stale' }],
    });
  } finally {
    await cluster().startApiServer();
  }
  await shows('retail', ref, { trees: [{ health: 'degraded' }] });
  put(...resource('shop/marker', failing(DENIED)));
  await waitFor(async () => (await stack.inbox('retail', 'marker')).length > 0);
  await told(first);

  put(...resource('shop/receipts', READY));
  await told({
    title: expect.stringContaining('working infrastructure again'),
  });
});
