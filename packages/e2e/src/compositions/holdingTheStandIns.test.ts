import {
  crdOfRgd,
  crdsOfXrd,
  crossplaneStandIn,
  kroStandIn,
  packageRecords,
} from '@capstan-gitops/devcluster';
import { objectsAt } from '../records/__testUtils__/storyRecord';
import { recordOf } from './__testUtils__/records';
import { GROUP } from './__testUtils__/sample';

const crossplane = recordOf('crossplane2');
const kro = recordOf('kro');

const crdKey = (plural: string) =>
  `CustomResourceDefinition ${plural}.${GROUP}`;

/** Without times and generations, and the condition on throttling, which no stand-in does. */
const said = conditions =>
  conditions
    .filter(it => it.type !== 'Responsive')
    .map(({ type, status, reason, message }) => [type, status, reason, message])
    .sort();

const plain = value => JSON.parse(JSON.stringify(value));

/** The stand-ins write no descriptions of the tools' own fields, and other columns. */
function essenceOf({ metadata, spec }: any) {
  const { singular, listKind, ...names } = spec.names;
  const { 'kro.run/kro-version': version, ...labels } = metadata.labels;
  const versions = JSON.parse(
    JSON.stringify(spec.versions, (key, value) =>
      key === 'additionalPrinterColumns' ||
      (key === 'description' && value !== 'What to run')
        ? undefined
        : value,
    ),
  );
  const { name, annotations, ownerReferences } = metadata;
  const { group, scope } = spec;
  return {
    name,
    labels,
    annotations,
    ownerReferences,
    group,
    scope,
    names,
    versions,
  };
}

describe('the stand-in for Crossplane', () => {
  it.each(
    [['xdatabases', 'databases'], ['xbackups'], ['apps'], ['networks']].map(
      it => [it],
    ),
  )('makes the CRDs %j as Crossplane did', plurals => {
    const objects = objectsAt(crossplane, 'defined');
    const xrd = objects[`CompositeResourceDefinition ${plurals[0]}.${GROUP}`];
    expect(crdsOfXrd(xrd).map(essenceOf)).toEqual(
      plurals.map(it => essenceOf(objects[crdKey(it)])),
    );
  });

  it.each([
    ['namespaced and cluster-scoped', 'App cart'],
    ['namespaced and cluster-scoped', 'Network core'],
    ['crashing', 'App search'],
  ])('composes as Crossplane did at "%s": %s', (step, key) => {
    const objects = objectsAt(crossplane, step);
    const composite = objects[key];
    const { compositionRef, resourceRefs } = composite.spec.crossplane;
    const composition = objects[`Composition ${compositionRef.name}`];
    const seen = Object.values(objects).filter(
      it => it.metadata.ownerReferences?.[0].uid === composite.metadata.uid,
    );
    const made = crossplaneStandIn.partsOf(composite, composition);

    // The end of a made-up name is a hash, which the stand-in takes differently.
    const unhashed = value =>
      JSON.parse(JSON.stringify(value).replace(/-[\da-f]{12}"/g, '-HASH"'));
    const byKind = list =>
      list.toSorted((a, b) => a.kind.localeCompare(b.kind));
    expect(unhashed(byKind(crossplaneStandIn.refsTo(composite, made)))).toEqual(
      unhashed(byKind(resourceRefs)),
    );
    expect(unhashed(byKind(seen))).toMatchObject(
      unhashed(byKind(made.filter(it => it.kind !== 'Secret'))),
    );
    expect(said(crossplaneStandIn.conditionsOf(composition, seen))).toEqual(
      said(composite.status.conditions),
    );
  });

  it.each([
    ['claim paused', 'Database orders', 'PAUSED'],
    ['no matching Composition', 'XDatabase ledger', 'NO_COMPOSITION'],
  ])('has the words for "%s"', (step, key, name) => {
    const { conditions } = objectsAt(crossplane, step)[key].status;
    const [wanted] = said([crossplaneStandIn[name]]);
    const synced = said(conditions).find(([type]) => type === 'Synced');
    expect(synced).toEqual(wanted);
  });

  it('reports on packages as the package manager did', () => {
    const objects = objectsAt(crossplane, 'package missing');
    const nop = packageRecords({
      kind: 'Provider',
      name: 'provider-nop',
      version: 'v0.4.0',
      objects: [
        { metadata: { name: 'nopresources.nop.crossplane.io' } } as any,
      ],
    });
    const absent = packageRecords({
      kind: 'Provider',
      name: 'provider-absent',
      version: 'v1.0.0',
    });
    expect(objects['Provider provider-nop']).toMatchObject(
      plain({ status: nop.status }),
    );
    expect(
      objects[`ProviderRevision ${nop.status.currentRevision}`],
    ).toMatchObject(plain(nop.revision));
    expect(objects['Provider provider-absent']).toMatchObject(absent);
  });
});

describe('the stand-in for kro', () => {
  it.each(['site', 'shop', 'tenant'])(
    'makes the CRD of %s as kro did',
    name => {
      const objects = objectsAt(kro, 'nesting defined');
      expect(
        essenceOf(crdOfRgd(objects[`ResourceGraphDefinition ${name}`])),
      ).toEqual(essenceOf(objects[crdKey(`${name}s`)]));
    },
  );

  const NESTED = 'nested, and active over a crashing Deployment';
  it.each([
    ['active', 'Site blog'],
    ['included, and one for each', 'Site blog'],
    ['excluded again', 'Site blog'],
    [NESTED, 'Shop outlet'],
    [NESTED, 'Site outlet-site'],
    [NESTED, 'Tenant acme'],
  ])('expands as kro did at "%s": %s', (step, key) => {
    const objects = objectsAt(kro, step);
    const instance = objects[key];
    const rgd =
      objects[`ResourceGraphDefinition ${instance.kind.toLowerCase()}`];
    const made = kroStandIn.partsOf(rgd, instance);
    const byKey = list =>
      Object.fromEntries(
        list.map(it => [`${it.kind} ${it.metadata.name}`, it]),
      );
    const seen = byKey(
      Object.values(objects).filter(
        it =>
          it.metadata.labels?.['kro.run/instance-id'] === instance.metadata.uid,
      ),
    );
    const recorded = byKey(made.filter(it => it.kind !== 'Secret'));
    expect(Object.keys(seen).sort()).toEqual(Object.keys(recorded).sort());
    expect(seen).toMatchObject(plain(recorded));
    expect(instance.metadata).toMatchObject(
      kroStandIn.marksOf(rgd, instance, made),
    );
    const { state, conditions } = kroStandIn.statusOf(instance);
    expect(instance.status.state).toBe(state);
    expect(said(instance.status.conditions)).toContainEqual(
      said(conditions)[0],
    );
  });

  it('reports a refused part as kro did', () => {
    const blog = objectsAt(kro, 'change refused')['Site blog'];
    const ready = blog.status.conditions.find(it => it.type === 'Ready');
    const [refusal] = /Deployment\.apps .*/.exec(ready.message);
    const { state, conditions } = kroStandIn.statusOf(blog, refusal);
    expect([state, said(conditions)]).toEqual([
      blog.status.state,
      said([ready]),
    ]);
  });
});
