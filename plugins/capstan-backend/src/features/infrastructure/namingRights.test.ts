import { gapsIn } from './gaps';

const XRD = { group: 'apiextensions.crossplane.io', kind: 'XRD' };
const STORE = { group: 'example.com', kind: 'Store' };

it.each([
  [XRD, undefined, /needs the roles in deploy\/rbac\/infrastructure.yaml\.$/],
  [STORE, undefined, /label capstan\/aggregate-to-composed/],
  [
    XRD,
    ['shop'],
    /needs deploy\/opt-in\/infrastructure-definitions-namespaced/,
  ],
  [{ ...STORE, namespace: 'shop' }, ['shop'], /rbac-namespaced.*a RoleBinding/],
  [STORE, ['shop'], /needs a ClusterRoleBinding/],
])(
  'names what grants %j where the namespaces are %j',
  (kind, namespaces, right) => {
    const services: any = {
      mirror: { clusters: () => [{ name: 'prod', namespaces }] },
      infrastructure: { definitions: () => new Map([[{}, { spec: XRD }]]) },
    };
    const source: any = { ...kind, cluster: 'prod', state: 'forbidden' };
    expect(gapsIn(services, [source])[0].reason).toMatch(right);
  },
);
