import {
  evaluateRegistry,
  polyfeaKinds,
  selectArea,
} from '@capstan-gitops/core/microfrontends';
import { describeWithFixtures, fixturesPath } from '@capstan-gitops/devcluster';
import { readFileSync } from 'node:fs';
import { manifestsIn, resource, service } from './polyfeaLab';

const kinds = polyfeaKinds({
  annotationPrefix: 'farm.io',
  terasky: { annotationPrefix: 'terasky.backstage.io' },
});

/** Creates one WebComponent for each case, and judges what the API server kept. */
async function expectDisplayRules(lab, storedClass, isOld: boolean) {
  const file = fixturesPath('polyfea', 'display-rules.json');
  const cases = JSON.parse(readFileSync(file, 'utf8')).cases.filter(
    it => !(isOld && it.nested),
  );
  const judge = async ({ rules, request }, index: number) => {
    const spec = { element: 'x-case', displayRules: rules };
    const stored = await lab.create(
      resource('WebComponent', `default/case-${index}`, spec),
    );
    const registry = evaluateRegistry({
      classes: [kinds.classes.project(storedClass)],
      microFrontends: [],
      webComponents: [kinds.webComponents.project(stored)],
    });
    await lab.admin().delete(stored);
    const [frontendClass] = registry.classes.values();
    const asked = { ...request, area: request.contextName };
    return selectArea(registry, frontendClass, asked).elements.length === 1;
  };
  const answers = await Promise.all(
    cases.map((it, index) => judge(it, index).catch(error => error.status)),
  );
  // The CRD of v0.4 refuses a matcher with two keys.
  const isRefused = ({ rules }) =>
    isOld &&
    rules
      .flatMap(rule => Object.values(rule).flat())
      .some(matcher => Object.keys(matcher).length > 1);
  expect(cases.length).toBeGreaterThan(20);
  expect(cases.map((it, index) => [it.name, answers[index]])).toEqual(
    cases.map(it => [it.name, isRefused(it) ? 422 : it.expected]),
  );
}

async function expectSamples(lab, version: string) {
  const isOld = version === 'v0.4';
  await lab.admin().apply(service('default/my-service'));
  const samples = await Promise.all(
    manifestsIn(fixturesPath('polyfea', `samples-${version}`)).map(sample =>
      lab.create(sample),
    ),
  );
  const named = name => samples.find(it => it.metadata.name === name);
  const having = (condition: object) =>
    expect.arrayContaining([expect.objectContaining(condition)]);

  // Most samples name a class that none of them defines.
  await lab.status(named('microfrontend-external-sample'), {
    phase: 'Failed',
    conditions: having({
      type: 'FrontendClassBound',
      reason: 'FrontendClassNotFound',
      message: `MicroFrontendClass not found${isOld ? ' in namespace' : ''}`,
    }),
  });
  const missing = await lab.create(
    resource(
      'MicroFrontendClass',
      `${isOld ? 'default/' : ''}polyfea-controller-default`,
      { baseUri: '/default', title: 'Default' },
    ),
  );

  await lab.status(named('microfrontend-external-sample'), {
    phase: 'Ready',
    resolvedServiceURL: 'https://cdn.example.com',
  });
  await lab.status(named('microfrontend-incluster-sample'), {
    phase: 'Pending',
    resolvedServiceURL:
      'http://my-microfrontend-service.default.svc.cluster.local:8080',
    conditions: having({ type: 'ServiceResolved', reason: 'ServiceNotFound' }),
  });
  const ready = await lab.status(named('microfrontend-sample'), {
    phase: 'Ready',
    resolvedServiceURL: 'http://my-service.default.svc.cluster.local:80',
  });
  const bound = isOld ? missing : named('microfrontendclass-sample');
  expect(ready.frontendClassRef).toEqual({
    name: bound.metadata.name,
    namespace: isOld ? 'default' : undefined,
    accepted: true,
  });
  await lab.status(named('webcomponent-sample'), {
    phase: 'Ready',
    microFrontendRef: {
      namespace: 'default',
      name: 'microfrontend-sample',
      found: true,
    },
  });
  await lab.status(missing, { acceptedMicroFrontends: isOld ? 3 : 2 });
  for (const it of samples.filter(({ kind }) => kind.endsWith('Class'))) {
    await lab.status(it, {
      phase: 'Ready',
      acceptedMicroFrontends: it === bound ? 1 : 0,
      rejectedMicroFrontends: 0,
    });
  }
  await expectDisplayRules(lab, missing, isOld);
}

/** Without `crds`, it uses those that are installed. */
export function sampleTest(lab, version: 'v0.4' | 'latest', crds?: string) {
  describeWithFixtures(`Polyfea's ${version} samples and display rules`, () => {
    it(`work under ${crds ? 'its' : 'our'} CRDs`, async () => {
      if (crds) await lab.install(fixturesPath('polyfea', crds));
      await expectSamples(lab, version);
    });
  });
}
