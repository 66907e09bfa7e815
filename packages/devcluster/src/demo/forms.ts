import { readFileSync } from 'node:fs';
import type { GitHost } from '../git/GitHost';
import { parseManifests } from '../kubernetes/objects';
import type { ControlPlane } from '../kubernetes/startControlPlane';
import { KATALOG_PATH } from '../standIns/argocd/applications';
import { repoPath } from '../support/paths';
import type { DemoOptions } from './options';

/** Where the sample's form deploys. */
export const FORMS_CLUSTER = 'staging';

/** Installs the CRD behind the sample's form, as a platform team would. */
export async function installSampleCrd({ admin }: ControlPlane) {
  const path = repoPath('catalog/forms/webservice.crd.yaml');
  await admin.apply(parseManifests(readFileSync(path, 'utf8')));
}

/** The `capstan.forms` of the sample. */
export function sampleForms(git: GitHost, cluster = FORMS_CLUSTER) {
  return {
    katalogs: [{ url: git.fileUrl(KATALOG_PATH) }],
    refreshSeconds: 5,
    templateOwner: 'team-platform',
    git: { url: git.cloneUrl },
    targets: [
      {
        target: 'webservice',
        cluster,
        ownerField: 'team',
        git: {
          folder: `self-service/${cluster}`,
          file: '{namespace}/{target}-{name}.yaml',
        },
      },
    ],
  };
}

/** The sample's forms, and those that need the definitions of catalog/infrastructure. */
function allForms(git: GitHost) {
  const forms = sampleForms(git);
  const [{ cluster, git: where }] = forms.targets;
  return {
    ...forms,
    definitions: [
      { xrd: 'databases.platform.shop.example.com', namespace: 'databases' },
      {
        resourceGraphDefinition: 'static-site',
        title: 'Static site',
        namespace: 'web-services',
      },
    ],
    targets: [
      ...forms.targets,
      { target: 'database', cluster, git: where },
      { target: 'staticsite', cluster, git: where },
    ],
  };
}

/** The Git server's port is not known beforehand, so `--config` could not name it. */
export function formsConfig(git: GitHost, { mode }: DemoOptions) {
  const forms =
    mode === 'sample'
      ? allForms(git)
      : { refreshSeconds: 5, git: { url: git.cloneUrl } };
  return { host: { scaffolder: true }, capstan: { forms } };
}
