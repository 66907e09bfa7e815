import {
  installSampleCrd,
  parseManifests,
  repoPath,
  sampleForms,
  startArgoCdStandIn,
  startGitServer,
  waitFor,
} from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { browserStack, expectText } from './__testUtils__/browserStack';
import { DATABASE_CRD, DATABASE_KATALOG } from './__testUtils__/databaseForm';
import { STREAM_CRD } from './__testUtils__/streamForm';

const PEOPLE = ['org/teams.yaml', 'org/users.yaml'];
const FOLDER = 'self-service/production/web-services';
const IMAGE = 'registry.example.com/shop/reviews:1.0.0';

const sample = path => readFileSync(repoPath('catalog', path), 'utf8');
const config = { host: { scaffolder: true } };
let git;
let argoCd;
afterAll(async () => {
  await argoCd?.stop();
  await git?.stop();
});

const stack = browserStack({
  config,
  optIn: ['forms-dry-run'],
  async prepare(cluster) {
    git = await startGitServer({
      files: {
        ...Object.fromEntries(
          [...PEOPLE, 'forms/katalog.yaml'].map(path => [path, sample(path)]),
        ),
        [`${FOLDER}/namespace.yaml`]: sample(
          'self-service/staging/web-services/namespace.yaml',
        ),
        'forms/database.yaml': DATABASE_KATALOG,
      },
    });
    await installSampleCrd(cluster);
    await cluster.admin.apply(
      [DATABASE_CRD, STREAM_CRD].flatMap(it => parseManifests(it)),
    );
    argoCd = await startArgoCdStandIn({ git, clusters: [cluster] });

    const forms = sampleForms(git, 'production');
    forms.katalogs.push({ url: git.fileUrl('forms/database.yaml') });
    Object.assign(config, {
      backend: { reading: { allow: [{ host: git.host }] } },
      catalog: {
        locations: PEOPLE.map(path => ({
          type: 'url',
          target: git.fileUrl(path),
        })),
      },
      capstan: {
        forms: {
          ...forms,
          cluster: 'production',
          refreshSeconds: 1,
          definitions: [{ crd: 'streams.platform.myorg.io' }],
        },
      },
    });
  },
});

const json = async path => (await stack.backstage.fetch(path)).json();
const textbox = name => stack.page.getByRole('textbox', { name, exact: true });
const checkbox = name => stack.page.getByRole('checkbox', { name });
const toggle = name => checkbox(name).press('Space');
const preview = () => stack.page.getByRole('region', { name: 'Preview' });
const body = () => stack.page.locator('body');

/** By keyboard, since a message that appears could move the button from under a click. */
async function press(name) {
  const button = stack.page.getByRole('button', { name, exact: true });
  await button.click({ trial: true });
  await button.press('Enter');
}

async function inGit(path) {
  const response = await fetch(git.fileUrl(path));
  expect(response.status).toBe(200);
  return response.text();
}

/** What a screen reader is told of a control. */
const announced = control =>
  control.evaluate(element => ({
    invalid: element.getAttribute('aria-invalid') === 'true',
    focused: element.matches(':focus'),
    description: (element.getAttribute('aria-describedby') ?? '')
      .split(' ')
      .map(id => element.ownerDocument.getElementById(id)?.textContent)
      .join(' '),
  }));
const expectAnnounced = (control, expected) =>
  waitFor(async () => {
    expect(await announced(control)).toMatchObject(expected);
  });

const expectDeployment = expected =>
  waitFor(async () => {
    const { spec } = await stack.cluster.admin.get({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'reviews', namespace: 'web-services' },
    });
    const { image } = spec.template.spec.containers[0];
    expect({ replicas: spec.replicas, image }).toEqual(expected);
  });

async function create() {
  await press('Create');
  await expectText(body(), /Submitted/);
}

async function expectFormsAndUsers() {
  const entities = '/api/catalog/entities/by-name';
  for (const target of ['webservice', 'database', 'stream']) {
    const template = await json(
      `${entities}/template/default/capstan-${target}`,
    );
    expect(template).toMatchObject({ kind: 'Template' });
    const schema = await json(`/api/capstan/v1/schema?target=${target}`);
    expect(schema).toMatchObject({ crd: { complete: true } });
  }
  // A sign-in takes the user's groups from these.
  const { relations } = await json(
    `${entities}/user/default/checkout-developer`,
  );
  expect(relations.map(it => it.targetRef)).toContain(
    'group:default/team-checkout',
  );
  expect(await json(`${entities}/user/default/visitor`)).toMatchObject({
    kind: 'User',
  });
}

beforeAll(() => waitFor(expectFormsAndUsers, { timeoutMs: 120_000 }));

describe('a web service', () => {
  it('goes from the Create page through Git to the catalog', async () => {
    const { page } = stack;
    await stack.open('/create');
    await page
      .getByRole('navigation')
      .getByRole('link', { name: 'Create' })
      .first()
      .waitFor();
    await page
      .locator('div', { hasText: 'Runs a container image' })
      .filter({ has: page.getByRole('button', { name: 'Choose' }) })
      .last()
      .getByRole('button', { name: 'Choose' })
      .click();

    await textbox('Team').fill('Team A!');
    await expectAnnounced(textbox('Team'), {
      invalid: true,
      description: expect.stringMatching(
        /The team that owns[^]*Team must be a DNS name/,
      ),
    });
    expect(await announced(textbox('Image'))).toMatchObject({ invalid: false });
    expect(await textbox('Region').isDisabled()).toBe(true);

    await textbox('Name').fill('reviews');
    await textbox('Team').fill('team-chekout');
    await expectAnnounced(textbox('Team'), {
      invalid: true,
      description: expect.stringContaining('Did you mean team-checkout?'),
    });
    await textbox('Team').fill('team-check');
    await press('team-checkout');
    expect(await textbox('Team').inputValue()).toBe('team-checkout');
    await press('Review');
    await expectAnnounced(textbox('Image'), {
      invalid: true,
      focused: true,
      description: expect.stringContaining('Image is required'),
    });
    expect(await announced(textbox('Team'))).toMatchObject({ invalid: false });

    await textbox('Image').fill('reviews:latest');
    await expectAnnounced(textbox('Image'), {
      invalid: false,
      description: expect.stringContaining('Warning: With the tag latest'),
    });
    expect(await textbox('Ticket').count()).toBe(0);
    await textbox('Image').fill(IMAGE);
    await toggle('Canary');
    await textbox('Ticket').waitFor();
    await expectText(
      preview(),
      /WebService reviews[^]*Dry run passed[^]*Deployment reviews[^]*Service reviews/,
    );

    await press('Review');
    await expectText(
      body(),
      /Your answers[^]*Team: team-checkout[^]*Canary: Yes[^]*Deployment reviews/,
    );
    await create();

    expect(
      parse(await inGit(`${FOLDER}/webservice-reviews.yaml`)),
    ).toMatchObject({
      metadata: {
        labels: { team: 'team-checkout' },
        annotations: { 'canary.myorg.io': 'true' },
      },
      spec: { image: IMAGE },
    });
    await expectDeployment({ replicas: 1, image: IMAGE });
    await stack.waitForComponent('reviews');
  });

  it('is reopened by its owner, who loses nobody’s change', async () => {
    const path = `${FOLDER}/webservice-reviews.yaml`;
    const newImage = IMAGE.replace('1.0.0', '1.1.0');
    const dialog = stack.page.getByRole('dialog');
    await waitFor(async () => {
      const forms = '/api/capstan/entities/component/default/reviews/forms';
      expect((await json(forms)).resources).toHaveLength(1);
    });
    await stack.openComponent('reviews');
    await press('Edit WebService reviews');
    expect(await textbox('Image').inputValue()).toBe(IMAGE);
    expect(await textbox('Name').isDisabled()).toBe(true);
    expect(await checkbox('Canary').isChecked()).toBe(true);
    await textbox('Image').fill('reviews:tried');
    await textbox('Image').fill(IMAGE);
    await toggle('Canary');
    await expectText(
      preview(),
      /canary.myorg.io: .false.[^]*Dry run passed|Dry run passed[^]*canary.myorg.io: .false./,
    );

    const theirs = (await inGit(path)).replace(IMAGE, newImage);
    await git.commit({ [path]: `# Released by hand.\n${theirs}` });
    await press('Save');
    await expectText(dialog, 'Someone else changed this meanwhile');
    expect(await textbox('Image').inputValue()).toBe(newImage);
    expect(await checkbox('Canary').isChecked()).toBe(false);

    await press('Save');
    await expectText(
      stack.page.getByRole('group', { name: 'Settings' }),
      /Committed as [0-9a-f]{7}/,
    );
    expect(await inGit(path)).toContain('# Released by hand.');
    await expectDeployment({ replicas: 3, image: newImage });
  });

  it('names a clash, and is saved though the answer is lost', async () => {
    const { page } = stack;
    const path = `${FOLDER}/webservice-reviews.yaml`;
    const dialog = page.getByRole('dialog');
    await stack.openComponent('reviews');
    await press('Edit WebService reviews');
    await textbox('Port').fill('9090');
    await expectText(preview(), /Ready to submit[^]*port: 9090/);
    const theirs = (await inGit(path)).replace('port: 8080', 'port: 7070');
    await git.commit({ [path]: theirs });
    await press('Save');
    await expectText(
      dialog,
      'Port: they saved “7070”, and you entered “9090”.',
    );

    await page.route('**/v1/apply?*', async route => {
      await route.fetch();
      await route.abort();
    });
    await press('Save');
    await expectText(dialog, 'The change was not confirmed');
    await page.unrouteAll({ behavior: 'wait' });
    await press('Save');
    await expectText(page.getByRole('group', { name: 'Settings' }), 'Saved');
    expect(await inGit(path)).toBe(theirs.replace('7070', '9090'));
  });

  it('cannot be reopened by others', async () => {
    await stack.open('/catalog/default/component/reviews?user=visitor');
    const card = stack.page.getByRole('group', { name: 'Settings' });
    await expectText(card, /WebService reviews[^]*owner/);
    expect(await card.getByRole('button').count()).toBe(0);
  });

  it("is retired from the entity's menu, once its name is typed", async () => {
    const { page } = stack;
    const entry = {
      target: 'webservice',
      name: 'vouchers',
      team: 'team-checkout',
      image: IMAGE,
    };
    await stack.backstage.fetch('/api/capstan/v1/apply', {
      method: 'POST',
      body: JSON.stringify(entry),
    });
    await waitFor(async () =>
      expect(
        await json('/api/catalog/entities/by-name/component/default/vouchers'),
      ).toHaveProperty('metadata'),
    );
    await stack.open(
      '/catalog/default/component/vouchers?user=checkout-developer',
    );
    await page.getByRole('button', { name: /more/i }).first().click();
    const item = page.getByRole('menuitem', { name: /Remove from/ });
    await item.waitFor();
    expect(await page.getByRole('menu').innerText()).not.toContain(
      'Unregister',
    );
    await item.click();
    const dialog = page.getByRole('dialog');
    await expectText(dialog, /comes back[^]*farm.io\/ignore/);
    await dialog.getByRole('button', { name: /^Retire/ }).click();
    await expectText(dialog, /Deleted\s+Deployment web-services\/vouchers/);

    const name = dialog.getByRole('textbox');
    await name.fill('voucher');
    expect(
      await dialog.getByRole('button', { name: 'Retire' }).isDisabled(),
    ).toBe(true);
    await name.fill('vouchers');
    await name.press('Enter');
    await expectText(dialog, 'Committed as');
    const file = await fetch(git.fileUrl(`${FOLDER}/webservice-vouchers.yaml`));
    expect(file.status).toBe(404);
  });

  it('says that delivery has stopped, in a window of any width', async () => {
    const { page } = stack;
    const katalog = sample('forms/katalog.yaml');
    await git.commit({
      'forms/katalog.yaml': katalog.replace('platform.myorg', 'platfrom.myorg'),
    });
    const reason =
      /Delivery has stopped[^]*WebService reviews of platform.myorg.io\/v1 matches no Katalog/;
    await stack.open('/capstan/clusters');
    const katalogs = page.getByRole('region', { name: 'Katalogs' });
    await expectText(katalogs, reason);
    await expectText(katalogs, 'Delivery stopped');

    await stack.openComponent('reviews');
    await expectText(page.getByRole('group', { name: 'Settings' }), reason);

    await page.setViewportSize({ width: 390, height: 800 });
    await stack.open('/create/templates/default/capstan-webservice');
    await expectText(body(), reason);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(
      390,
    );
  });

  afterAll(() =>
    git.commit({ 'forms/katalog.yaml': sample('forms/katalog.yaml') }),
  );
});

describe('a form made from a schema', () => {
  const type = (text: string) => stack.page.keyboard.type(text);
  const key = (name: string) => stack.page.keyboard.press(name);
  const group = name => stack.page.getByRole('group', { name, exact: true });
  const titleOf = at => group(`Topics ${at}`).getByRole('textbox');
  async function choose(label: RegExp, name: string) {
    await stack.page.getByRole('button', { name: label }).press('Enter');
    await stack.page.getByRole('option', { name, exact: true }).click();
    await stack.page.getByRole('listbox').waitFor({ state: 'detached' });
  }

  it('is filled in by keyboard, writes only the answers, and is edited in place', async () => {
    const { page } = stack;
    await stack.cluster.admin.apply({
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: {
        name: 'feed',
        namespace: 'default',
        annotations: {
          'farm.io/component': 'feed',
          'farm.io/owner': 'team-checkout',
        },
      },
      spec: {
        selector: { matchLabels: { app: 'feed' } },
        template: {
          metadata: { labels: { app: 'feed' } },
          spec: { containers: [{ name: 'feed', image: IMAGE }] },
        },
      },
    });
    await waitFor(async () => {
      const feed = await json(
        '/api/catalog/entities/by-name/component/default/feed',
      );
      expect(feed.relations).toContainEqual(
        expect.objectContaining({ type: 'ownedBy' }),
      );
    });
    await stack.open('/create/templates/default/capstan-stream');
    await textbox('Name').fill('events');
    await textbox('Namespace').fill('default');
    await press('team-checkout');
    await press('feed');
    await choose(/Engine/, 'nats');
    expect(await textbox('Copies').getAttribute('placeholder')).toBe(
      'Default: 3',
    );

    // Each new item or entry takes the focus.
    for (const title of ['all', 'paid']) {
      await press('Add to Topics');
      await type(title);
    }
    await press('Move Topics 2 up');
    await expectAnnounced(titleOf(2), {
      invalid: true,
      description: expect.stringContaining('that title is reserved'),
    });
    await titleOf(2).fill('sent');
    await textbox('New key of Labels').fill('example.com/tier');
    await key('Enter');
    await type('gold');
    await choose(/Type of Tuning/, 'Number');
    await textbox('Tuning').clear();
    await type('1.5');

    await press('Set Archive');
    await press('Review');
    await expectAnnounced(textbox('Bucket'), { invalid: true, focused: true });
    await press('Unset Archive');
    await press('Review');
    await expectText(body(), /Topics 1 › Title: paid/);
    await create();
    const path = 'resources/stream/default/events.yaml';
    const written = await inGit(path);
    expect(parse(written).spec).toEqual({
      engine: 'nats',
      labels: { 'example.com/tier': 'gold' },
      topics: [{ title: 'paid' }, { title: 'sent' }],
      tuning: 1.5,
    });

    await stack.openComponent('feed');
    await press('Edit Stream events');
    await titleOf(2).fill('shipped');
    expect(
      await page.getByRole('button', { name: /Engine/ }).isDisabled(),
    ).toBe(true);
    await press('Save');
    await expectText(body(), /Committed as/);
    expect(await inGit(path)).toBe(written.replace('sent', 'shipped'));
  });
});

describe('a form with defaults from its CRD', () => {
  const open = () => stack.open('/create/templates/default/capstan-database');
  const size = () => stack.page.getByRole('button', { name: /Size/ });
  async function chooseSize(name) {
    await size().click();
    await stack.page.getByRole('option', { name }).click();
  }

  it('is prefilled, and keeps false and 0 with their types', async () => {
    await open();
    await expectText(size(), 'small');
    expect(await checkbox('Backup').isChecked()).toBe(true);
    expect(await textbox('Replicas').inputValue()).toBe('2');

    expect(await textbox('Days').inputValue()).toBe('');
    await textbox('Bucket').fill('vault');
    await waitFor(async () => (await textbox('Days').inputValue()) === '7');
    await textbox('Bucket').fill('');

    await textbox('Name').fill('ledger');
    await toggle('Backup');
    await chooseSize('large');
    await expectText(
      stack.page.getByRole('alert'),
      'A large database needs a backup',
    );
    await chooseSize('small');
    await textbox('Replicas').fill('6');
    await expectAnnounced(textbox('Replicas'), {
      invalid: true,
      description: expect.stringContaining('From 0 to 5'),
    });

    // Enter comes before the answer, which the step then waits for.
    await textbox('Replicas').fill('0');
    await textbox('Replicas').press('Enter');
    await expectText(body(), /Backup: No[^]*Replicas: 0/);
    await press('Back');
    expect(await textbox('Replicas').inputValue()).toBe('0');
    await press('Review');
    await create();

    const { spec, metadata } = parse(
      await inGit('resources/database/default/ledger.yaml'),
    );
    expect(spec).toEqual({ size: 'small', backup: false, replicas: 0 });
    expect(metadata.annotations['example.com/audited']).toBe('false');
  });

  it('stays usable when its Katalog breaks, and says where the fault is', async () => {
    await git.commit({
      'forms/database.yaml': DATABASE_KATALOG.replace('order: 3', 'ordre: 3'),
    });
    const fault = /database\.yaml[^]*serve\.fields\.replicas\.ordre/;
    await stack.open('/capstan/clusters');
    await expectText(
      stack.page.getByRole('region', { name: 'Katalogs' }),
      fault,
    );

    await open();
    await expectText(
      stack.page.getByRole('status').filter({ hasText: 'last good version' }),
      fault,
    );
    expect(await textbox('Replicas').inputValue()).toBe('2');
  });
});
