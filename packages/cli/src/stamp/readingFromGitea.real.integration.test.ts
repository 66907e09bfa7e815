import { UrlReaders } from '@backstage/backend-defaults/urlReader';
import { ConfigReader } from '@backstage/config';
import {
  describeWithPrograms,
  GITEA_PROGRAMS,
  startGitea,
} from '@capstan-gitops/devcluster';
import {
  asArgo,
  component,
  deployment,
  folder,
  render,
} from '../__testUtils__/capstan';

const PATH = 'apps/C# cart/catalog-info.yaml';
const REPOSITORY = 'repos/example/shop';

describeWithPrograms(GITEA_PROGRAMS, 'on the real Gitea', () => {
  let gitea;
  beforeAll(async () => {
    gitea = await startGitea({ files: { 'README.md': 'Shop' } });
    for (const branch of ['master', 'release/1.0'])
      await gitea.api(
        'POST',
        `${REPOSITORY}/contents/${PATH.split('/').map(encodeURIComponent).join('/')}`,
        {
          branch: 'main',
          new_branch: branch,
          content: btoa(`from: ${branch}`),
        },
      );
    await gitea.api('PATCH', REPOSITORY, { default_branch: 'master' });
  });
  afterAll(() => gitea?.stop());

  it.each([
    [{}, 'master'],
    [{ branch: 'release/1.0' }, 'release/1.0'],
  ])(
    'with %j, Backstage and a browser find the file on %s',
    async (parameters, branch) => {
      const root = folder({
        [PATH]: component('cart'),
        'apps/C# cart/a.yaml': deployment('web'),
      });
      const [{ metadata }] = render(
        asArgo(root, 'apps/C# cart', parameters, {
          ARGOCD_APP_SOURCE_REPO_URL: gitea.cloneUrl,
          CAPSTAN_GIT_HOSTS: `${gitea.host}=gitea`,
        }),
      );
      const url = metadata.annotations['farm.io/catalog-url'];
      const reader = UrlReaders.default({
        config: new ConfigReader({ integrations: gitea.integrations }),
        logger: { ...console, child: jest.fn() },
      });
      expect(String(await (await reader.readUrl(url)).buffer())).toBe(
        `from: ${branch}`,
      );
      const page = await fetch(url);
      expect(page.status).toBe(200);
      expect(await page.text()).toContain(`/raw/branch/${branch}/apps/`);
    },
  );
});
