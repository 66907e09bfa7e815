import {
  annotationAt,
  clusterKindNamed,
  identityOf,
  listAt,
  shortened,
  stringAt,
  type CompositionPackage,
  type CompositionTemplate,
  type KindSpec,
  type PackageKinds,
  type PackageRelease,
  type PackageRevision,
  type PackageStatus,
} from '../../extensions/providerApi';
import { packageVerdict } from './packageVerdict';

const GROUP = 'pkg.crossplane.io';
const KINDS = ['Provider', 'Function', 'Configuration'];
/** Functions are `v1beta1` before Crossplane 1.17. */
const VERSIONS = ['v1', 'v1beta1'];
const MAX_REFERENCE_LENGTH = 500;
const MAX_INSTALLED = 5_000;

/** Drops all before an @, unless that starts a digest. An error quotes the reference that it could not parse. */
const withoutUsers = (text: string) =>
  text.replace(/[^\s"]+/g, word => {
    const users = [...word.matchAll(/@(?!sha\d+:)/g)];
    return word.slice((users.at(-1)?.index ?? -1) + 1);
  });

function releaseOf(reference = ''): PackageRelease {
  const safe = withoutUsers(reference.replace(/[\s"]/g, '')).split('?')[0];
  const source = safe.slice(0, MAX_REFERENCE_LENGTH);
  const [image, digest] = source.split('@');
  const tag = /:(\w[\w.-]{0,127})$/.exec(image)?.[1];
  const version = tag?.replace(/^v(?=\d)/, '') ?? digest?.slice(0, 19);
  return { source, version };
}

function statusOf(raw: unknown): PackageStatus {
  const { message, ...verdict } = packageVerdict(raw);
  return { ...verdict, message: message && withoutUsers(message) };
}

function packageKind(kind: string): KindSpec<CompositionPackage> {
  return {
    ...clusterKindNamed(GROUP, kind, ...VERSIONS),
    project(raw) {
      const wanted = stringAt(raw, 'spec', 'package');
      const unpacked =
        stringAt(raw, 'status', 'currentIdentifier') ??
        (stringAt(raw, 'status', 'currentRevision') && wanted);
      return {
        ...identityOf(raw),
        group: GROUP,
        kind,
        label: `Crossplane ${kind}`,
        wanted: releaseOf(wanted),
        unpacked: unpacked ? releaseOf(unpacked) : undefined,
        status: statusOf(raw),
      };
    },
  };
}

function revisionKind(kind: string): KindSpec<PackageRevision> {
  return {
    ...clusterKindNamed(GROUP, `${kind}Revision`, ...VERSIONS),
    maxPageSize: 20,
    project(raw) {
      const owner = listAt(raw, 'metadata', 'ownerReferences').find(
        it => stringAt(it, 'kind') === kind,
      );
      const packageUid = stringAt(owner, 'uid');
      if (!packageUid) return undefined;
      const installed = (...kinds: string[]) =>
        listAt(raw, 'status', 'objectRefs')
          .filter(it => kinds.includes(stringAt(it, 'kind') ?? ''))
          .flatMap(it => stringAt(it, 'name') ?? [])
          .slice(0, MAX_INSTALLED)
          .sort();
      const description = annotationAt(raw, 'meta.crossplane.io/description');
      return {
        ...identityOf(raw),
        packageUid,
        release: releaseOf(stringAt(raw, 'spec', 'image')),
        isActive: stringAt(raw, 'spec', 'desiredState') === 'Active',
        // In Crossplane 2, a ManagedResourceDefinition makes the CRD of its name.
        crds: installed(
          'CustomResourceDefinition',
          'ManagedResourceDefinition',
        ),
        definitions: installed('CompositeResourceDefinition'),
        podLabel: kind === 'Configuration' ? undefined : `${GROUP}/revision`,
        description: description && shortened(description.trim(), 400),
        status: statusOf(raw),
      };
    },
  };
}

const compositionKind: KindSpec<CompositionTemplate> = {
  ...clusterKindNamed('apiextensions.crossplane.io', 'Composition', 'v1'),
  maxPageSize: 20,
  project: raw => ({
    ...identityOf(raw),
    packages: listAt(raw, 'spec', 'pipeline').flatMap(step => {
      const name = stringAt(step, 'functionRef', 'name');
      return name ? { kind: 'Function', name } : [];
    }),
  }),
};

export const packageKinds: PackageKinds = {
  packages: KINDS.map(packageKind),
  revisions: KINDS.map(revisionKind),
  compositions: [compositionKind],
};
