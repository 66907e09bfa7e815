import {
  describeWithPrograms,
  REPO_SERVER_PROGRAMS,
} from '@capstan-gitops/devcluster';
import { folder } from '../__testUtils__/capstan';
import { withoutStamps } from './__testUtils__/Case';
import { CASES } from './__testUtils__/cases';
import { startRealArgoCd } from './__testUtils__/realArgoCd';
import { readRecord, writeRecord } from './__testUtils__/record';
import { REPOSITORY } from './__testUtils__/repository';

describeWithPrograms(REPO_SERVER_PROGRAMS, 'under the real Argo CD', () => {
  let argoCd;
  const seen = new Map();
  beforeAll(async () => {
    argoCd = await startRealArgoCd(folder(REPOSITORY));
    for (const it of CASES)
      seen.set(it.name, (await argoCd.builtIn(it)).objects ?? null);
    if (process.env.CAPSTAN_RECORD === '1') writeRecord(seen);
  });
  afterAll(() => argoCd?.stop());

  it('the built-in sources give what is recorded', () => {
    expect(seen).toEqual(readRecord());
  });

  it.each(CASES.filter(it => !it.refusal && !it.excludesPlugin))(
    'the plugin gives the same for $name',
    async example => {
      const { objects, error } = await argoCd.plugin(example);
      expect(error).toBeUndefined();
      expect(objects.map(withoutStamps)).toEqual(seen.get(example.name));
    },
  );

  it.each(CASES.filter(it => it.refusal))(
    'the plugin fails for $name, and says why',
    async example => {
      expect((await argoCd.plugin(example)).error).toMatch(example.refusal);
    },
  );

  it.each(CASES.filter(it => it.excludesPlugin))(
    'Argo CD refuses the plugin beside $name',
    async example => {
      expect((await argoCd.plugin(example)).error).toMatch(
        /multiple application sources defined: \w+,Plugin/,
      );
    },
  );

  it("a file's plugin.parameters replace the Application's", async () => {
    const { objects } = await argoCd.plugin({
      path: 'updated-plugin',
      parameters: { 'name-prefix': 'gone-' },
    });
    expect(objects).toMatchObject([
      {
        metadata: { name: 'cart' },
        spec: { template: { spec: { containers: [{ image: 'cart:5' }] } } },
      },
    ]);
  });

  it("a file's plugin.env fails the render", async () => {
    expect((await argoCd.plugin({ path: 'updated-env' })).error).toContain(
      '.argocd-source.yaml: plugin.env would have no effect',
    );
  });
});
