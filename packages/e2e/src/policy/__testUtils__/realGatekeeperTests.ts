import { applyGatekeeperPolicies, waitFor } from '@capstan-gitops/devcluster';

const DEPLOYMENTS = [{ apiGroups: ['apps'], kinds: ['Deployment'] }];

const template = (kind, rego) => ({
  apiVersion: 'templates.gatekeeper.sh/v1beta1',
  kind: 'ConstraintTemplate',
  metadata: { name: kind.toLowerCase() },
  spec: {
    crd: { spec: { names: { kind } } },
    targets: [{ target: 'admission.k8s.gatekeeper.sh', rego }],
  },
});

const constraint = (name, spec, kind = 'K8sRequiredLabels') => ({
  apiVersion: 'constraints.gatekeeper.sh/v1beta1',
  kind,
  metadata: { name },
  spec: {
    match: { kinds: DEPLOYMENTS, namespaces: ['fulfilment'] },
    ...spec,
  },
});

const notEvaluated = reason => ({
  status: 'not-evaluated',
  gaps: [{ type: 'not-evaluated', reason: expect.stringMatching(reason) }],
});

export function realGatekeeperTests(stack) {
  const { expectAnswer, expectPolicy } = stack;
  const admin = () => stack.cluster.admin;
  const made = [];

  async function create(object) {
    made.unshift(object);
    return waitFor(() => admin().apply(object), { timeoutMs: 60_000 });
  }

  /** Waits until a constraint's status passes a check, and gives the constraint. */
  const audited = (object, check) =>
    waitFor(
      async () => {
        const found = await admin().get(object);
        return (
          Boolean(found.status?.auditTimestamp && check(found.status)) && found
        );
      },
      {
        timeoutMs: 120_000,
        description: `an audit of ${object.metadata.name}`,
      },
    );

  const record = async scene =>
    stack.record(`gatekeeper-${scene}`, [
      ...(await stack.list('deployments,services', 'fulfilment')),
      ...(await stack.list('constrainttemplates,configs.config.gatekeeper.sh')),
      ...(
        await Promise.all(
          (await stack.list('constrainttemplates')).map(({ metadata }) =>
            stack.list(`${metadata.name}.constraints.gatekeeper.sh`),
          ),
        )
      ).flat(),
    ]);

  describe('Gatekeeper', () => {
    afterEach(async () => {
      for (const object of made.splice(0)) await admin().delete(object);
      await expectPolicy('inventory', { status: 'passing' });
    });

    it('fails what its audit lists, and passes the rest', async () => {
      const only = result => ({
        items: [{ result, policy: 'must-have-cost-centre' }],
      });
      await expectPolicy('shipping', only('fail'), '?engine=gatekeeper');
      await expectPolicy('inventory', only('pass'), '?engine=gatekeeper');
      await record('sample');
    });

    it('passes nothing by a constraint that it refuses, though the audit stamps it', async () => {
      const typo = await create(
        constraint('typo', {
          enforcementAction: 'denny',
          parameters: { labels: ['a'] },
        }),
      );
      await audited(
        typo,
        ({ totalViolations, byPod }) =>
          totalViolations === 0 && byPod?.[0].errors,
      );
      await expectPolicy(
        'inventory',
        notEvaluated(/cannot load K8sRequiredLabels typo: .*enforcement/),
      );
      await record('refused');
    });

    it('passes nothing by a template whose Rego is broken', async () => {
      const [sample] = await stack.list('k8srequiredlabels');
      await admin().apply(
        template(
          'K8sRequiredLabels',
          'package a\nviolation[{"msg": m}] { m := nothing(1) }',
        ),
      );
      try {
        // Until it restarts, Gatekeeper goes on with the last Rego that compiled.
        await stack.restartGatekeeper();
        await audited(sample, ({ totalViolations }) => totalViolations === 0);
        await expectPolicy(
          'shipping',
          notEvaluated(/template k8srequiredlabels: .*nothing/s),
        );
        await record('broken');
      } finally {
        await applyGatekeeperPolicies(stack.cluster);
      }
      await expectPolicy('shipping', { status: 'failing', gaps: [] });
    });

    it('passes nothing by a constraint that was made during an audit', async () => {
      const slow =
        'package slow\nviolation[{"msg": "slow"}] { count([1 | numbers.range(1, 800)[_]; numbers.range(1, 800)[_]]) > 0 }';
      await create(template('K8sSlow', slow));
      const match = {
        kinds: [
          {
            apiGroups: ['apps'],
            kinds: ['StatefulSet', 'CronJob', 'DaemonSet'],
          },
        ],
      };
      await audited(
        await create(constraint('slow', { match }, 'K8sSlow')),
        it => it.totalViolations > 0,
      );
      const spec = {
        match: {
          kinds: [{ apiGroups: [''], kinds: ['Service'] }],
          namespaces: ['fulfilment'],
        },
        parameters: { labels: ['a'] },
      };
      // The audit under way may yet come to Services. Try until it does not.
      let tries = 0;
      await waitFor(
        async () => {
          const late = await create(constraint(`late-${++tries}`, spec));
          const { status } = await audited(late, () => true);
          if (status.totalViolations > 0) await admin().delete(late);
          return status.totalViolations === 0;
        },
        { timeoutMs: 120_000, intervalMs: 1_000 },
      );
      await stack.stopGatekeeper();
      try {
        await expectPolicy(
          'inventory',
          notEvaluated(/not audited K8sRequiredLabels late/),
        );
        await record('late');
      } finally {
        await stack.restartGatekeeper();
      }
      await expectPolicy('inventory', { status: 'failing' });
    });

    it('says so where a cut list of violations leaves a workload out', async () => {
      const labels = Array.from({ length: 20 }, (_, at) => `label-${at}`);
      await create(constraint('many', { parameters: { labels } }));
      await expectPolicy('shipping', {
        status: 'failing',
        gaps: [{ reason: expect.stringContaining('only 20 of the 40') }],
      });
      await expectPolicy('inventory', { status: 'failing', gaps: [] });
      await record('cut');
    });

    it('passes nothing in a namespace that its Config exempts', async () => {
      await create({
        apiVersion: 'config.gatekeeper.sh/v1alpha1',
        kind: 'Config',
        metadata: { namespace: 'gatekeeper-system', name: 'config' },
        spec: {
          match: [{ excludedNamespaces: ['ful*'], processes: ['audit'] }],
        },
      });
      await expectAnswer('/policy/results?engine=gatekeeper', {
        total: 0,
        gaps: [],
      });
      await record('exempted');
    });
  });
}
