import { parentOf, reviewResource } from '.';
import { stringMapAt, valueAt, type Fields } from '../kubernetes';
import { shop, target } from './__testUtils__/katalogs';

const review = (onReconcile: Fields, resource = shop()) =>
  reviewResource(target({ operatorBox: { onReconcile } }), resource, {});
const objects = (lists: Fields, resource?: Fields) =>
  review(lists, resource).children.map(({ object }) => object);
const annotationsOf = (object: Fields) =>
  stringMapAt(object, 'metadata', 'annotations');
const nameOf = (object: Fields) => valueAt(object, 'metadata', 'name');

/** For each Service, the Deployments whose pods it selects. */
function selections(all: Fields[]) {
  const ofKind = (kind: string) => all.filter(it => it.kind === kind);
  return ofKind('Service').map(service =>
    ofKind('Deployment')
      .filter(it => {
        const labels = stringMapAt(
          it,
          'spec',
          'template',
          'metadata',
          'labels',
        );
        return Object.entries(stringMapAt(service, 'spec', 'selector')).every(
          ([key, value]) => labels[key] === value,
        );
      })
      .map(nameOf),
  );
}

describe('children', () => {
  const lists = {
    deployments: [{ image: 'nginx', port: '8080' }],
    services: [{ port: 80 }],
    configMaps: [{ data: { greeting: '{{ .spec.greeting }}', count: 3 } }],
  };

  it('are named after the resource, and work together', () => {
    const all = objects(lists, shop({ greeting: '{{ .kind }}' }));
    const labels = { 'managed-by': 'orkestra', 'orkestra-owner': 'cart' };
    expect(all).toMatchObject([
      {
        metadata: { name: 'cart-deployment', namespace: 'retail', labels },
        spec: { replicas: 1 },
      },
      {
        metadata: { name: 'cart-svc' },
        spec: { type: 'ClusterIP', ports: [{ port: 80, targetPort: 8080 }] },
      },
      {
        metadata: { name: 'cart-config' },
        data: { greeting: '{{ .kind }}', count: '3' },
      },
    ]);
    expect(selections(all)).toEqual([['cart-deployment']]);
    for (const object of all) {
      expect(annotationsOf(object)['farm.io/component']).toBe('cart');
      expect(parentOf(annotationsOf(object))).toEqual({
        apiVersion: 'acme.dev/v1',
        kind: 'Shop',
        namespace: 'retail',
        name: 'cart',
      });
    }
  });

  it("carry the component's annotations under the configured prefix, and no others", () => {
    const annotations = {
      'a.io/owner': '{{ getLabel . "team" }}',
      'a.io/system': '{{ .spec.none }}',
      own: 'x',
    };
    const resource = shop(
      {},
      {
        labels: { team: 'checkout' },
        annotations: {
          'a.io/Component': 'store',
          'a.io/system': 'web',
          'farm.io/tags': 'x',
          'argocd.argoproj.io/tracking-id': 'x',
        },
      },
    );
    const { children } = reviewResource(
      target({
        operatorBox: {
          onReconcile: { ...lists, deployments: [{ image: 'a', annotations }] },
        },
      }),
      resource,
      { annotationPrefix: 'a.io' },
    );
    const shared = {
      'a.io/Component': 'store',
      'a.io/owner': 'checkout',
      'a.io/system': 'web',
      'capstan/resource': expect.any(String),
    };
    expect(children.map(it => annotationsOf(it.object))).toEqual([
      { ...shared, own: 'x' },
      shared,
      shared,
    ]);
  });

  it('select the pods that fit, of several Deployments', () => {
    const named = (name: string, port?: number) => ({ name, image: 'a', port });
    const deployments = [
      named('web', 80),
      named('canary', 80),
      named('admin', 90),
      named('worker'),
    ];
    const services = [
      { name: 'a', port: 90 },
      { name: 'b', port: 80 },
    ];
    const [admin, web] = selections(objects({ deployments, services }));
    expect(admin).toEqual(['admin']);
    expect(web).toEqual(expect.arrayContaining(['web', 'canary']));
    expect(
      review({ deployments, services: [{ port: 1, selector: { app: 'x' } }] })
        .violations,
    ).toMatchObject([
      {
        severity: 'warning',
        message: expect.stringContaining('selects no pod'),
      },
    ]);
  });

  it('repeat with forEach, where `when` sees the item', () => {
    const each = {
      name: 'cart-{{ .region }}',
      forEach: { field: 'spec.regions', as: 'region' },
      when: [{ field: 'item', notEquals: 'mars' }],
    };
    const all = objects(
      {
        deployments: [{ ...each, image: 'a' }],
        services: [{ ...each, port: 80 }],
      },
      shop({ regions: ['eu', 'mars', 'us'] }),
    );
    expect(selections(all)).toEqual([['cart-eu'], ['cart-us']]);
    expect(objects({ configMaps: [each] })).toEqual([]);
  });

  it('give Kubernetes its own types', () => {
    const [deployment] = objects({
      deployments: [
        {
          image: 'a',
          replicas: 0,
          port: 80,
          env: [{ name: 'A', value: 1 }],
          envFrom: {
            secretRef: ['keys'],
            configMapRef: [{ name: 'c', prefix: 'C_' }],
          },
          imagePullSecrets: ['pull'],
          probes: {
            liveness: { type: 'http', path: '/up', periodSeconds: '5' },
            readiness: { type: 'tcp' },
          },
          volumes: [{ name: 'tmp', emptyDir: {} }],
          podSecurity: { runAsNonRoot: '{{ true }}' },
          rollingUpdate: { maxSurge: '1', maxUnavailable: '25%' },
        },
      ],
    });
    expect(deployment.spec).toMatchObject({
      replicas: 0,
      strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: '25%' } },
    });
    expect(valueAt(deployment, 'spec', 'template', 'spec')).toEqual({
      containers: [
        {
          name: 'cart-deployment',
          image: 'a',
          ports: [{ containerPort: 80, protocol: 'TCP' }],
          env: [{ name: 'A', value: '1' }],
          envFrom: [
            { prefix: 'C_', configMapRef: { name: 'c' } },
            { secretRef: { name: 'keys' } },
          ],
          livenessProbe: {
            httpGet: { path: '/up', port: 80 },
            periodSeconds: 5,
          },
          readinessProbe: { tcpSocket: { port: 80 } },
        },
      ],
      imagePullSecrets: [{ name: 'pull' }],
      securityContext: { runAsNonRoot: true },
      volumes: [{ name: 'tmp', emptyDir: {} }],
    });
  });

  it('take a profile from a label through normalize, which is never stored', () => {
    const sized = target(
      {
        normalize: {
          spec: {
            size: '{{ toLower (getLabel . "size") }}',
            raw: '{{ .spec.size }}',
          },
        },
        operatorBox: {
          onReconcile: {
            deployments: [
              {
                image: '{{ .spec.raw }}',
                resources: { profile: '{{ .spec.size }}' },
              },
            ],
          },
        },
      },
      { profiles: { resources: [{ name: 'tiny', limits: { cpu: 1 } }] } },
    );
    const run = (size: string) => {
      const resource = shop({ size: 'before' }, { labels: { size } });
      const { children, violations } = reviewResource(sized, resource, {});
      expect(resource.spec).toEqual({ size: 'before' });
      return (
        violations[0] ??
        valueAt(children[0].object, 'spec', 'template', 'spec', 'containers')
      );
    };
    expect(run('Medium')).toMatchObject([
      {
        image: 'before',
        resources: {
          requests: { cpu: '250m', memory: '256Mi' },
          limits: { cpu: '1', memory: '1Gi' },
        },
      },
    ]);
    expect(run('tiny')).toEqual([
      expect.objectContaining({ resources: { limits: { cpu: '1' } } }),
    ]);
    expect(run('huge')).toMatchObject({
      message: expect.stringContaining('there is no profile "huge"'),
    });
  });

  it('are made once under onCreate, unless they ask to be reconciled', () => {
    const operatorBox = {
      onCreate: {
        configMaps: [
          { name: 'a' },
          { name: 'b', reconcile: true },
          { name: 'c' },
        ],
      },
      onReconcile: { configMaps: [{ name: 'c' }] },
    };
    const { children } = reviewResource(target({ operatorBox }), shop(), {});
    expect(children.map(({ once }) => once)).toEqual([true, false, false]);
  });

  const each = (name: string) => ({ name, forEach: { field: 'spec.x' } });
  const range = (length: number) => Array.from({ length }, (_, n) => n);
  it.each<[Fields, unknown, string]>([
    [
      { deployments: [{ image: 'a', replicas: '{{ .spec.x }}' }] },
      -1,
      'replicas: "-1" must be a whole number',
    ],
    [
      { deployments: [{ image: '{{ .spec.x.y }}' }] },
      undefined,
      'image: line 1',
    ],
    [{ services: [{}] }, 1, 'port: it is required'],
    [{ configMaps: [each('a')] }, [1, 2], 'two configMaps are named a'],
    [
      { configMaps: [each('a{{ .item }}')] },
      range(101),
      'the limit of forEach is 100',
    ],
    [
      { configMaps: ['a', 'b', 'c'].map(it => each(`${it}{{ .item }}`)) },
      range(100),
      'the limit of 200 children',
    ],
  ])('are all withheld if one cannot be made (%#)', (faulty, x, message) => {
    expect(review(faulty, shop({ x }))).toMatchObject({
      children: [],
      violations: [
        { severity: 'error', message: expect.stringContaining(message) },
      ],
    });
  });
});
