import {
  capstanOperatorsReadPermission,
  type FarmCrd,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import type { OperatorCluster } from '@capstan-gitops/backstage-plugin-capstan-node';
import { farmOperatorName, type KnownOperator } from '@capstan-gitops/core';
import type { Router } from 'express';
import createRouter from 'express-promise-router';
import { z } from 'zod';
import { sendFarmList } from '../../farm/sendFarmList';
import { filterText, lowerCaseFilter, parseInput } from '../../http/input';
import type { SharedServices } from '../../services/SharedServices';
import { evidenceGaps } from './gaps';
import { crdStaleness } from './OperatorNames';

export const FARM_CRD_PATHS = ['/crds', '/crds/:group'];

const crdsInput = z.object({ cluster: filterText, group: lowerCaseFilter });

function farmCrdsOf(cluster: OperatorCluster, known: KnownOperator[]) {
  const stale = crdStaleness(cluster);
  return Array.from(cluster.crds().values(), ({ crd }): FarmCrd => {
    const version = crd.versions.find(it => it.served) ?? crd.versions.at(0);
    return {
      cluster: cluster.name,
      name: crd.name,
      group: crd.group,
      version: version?.name ?? 'v1',
      scope: crd.scope,
      kind: crd.kind,
      displayTemplate: farmOperatorName(crd, known),
      stale,
    };
  });
}

export function farmCrdsRouter(services: SharedServices): Router {
  const { access, config, mirror, operators } = services;
  return createRouter().get(FARM_CRD_PATHS, async (request, response) => {
    const credentials = await access.credentialsOf(request);
    await access.require(credentials, capstanOperatorsReadPermission);
    const { cluster, group } = parseInput(crdsInput, {
      cluster: request.query.cluster,
      group: request.params.group,
    });
    const clusters = operators
      .clusters()
      .filter(({ name }) => (cluster ?? name) === name);
    const items = clusters
      .flatMap(it => farmCrdsOf(it, config.operators.knownOperators))
      .filter(item => (group ?? item.group) === item.group);
    const errors = [
      // A failing supplier does not concern a cluster that is known anyway.
      ...(cluster && clusters.length > 0 ? [] : mirror.supplierErrors()),
      ...clusters
        .filter(it => !it.isWatched)
        .flatMap(it => evidenceGaps(it, config))
        .map(gap => `${gap.cluster}: ${gap.reason}`),
    ];
    const sources = clusters.flatMap(it => it.sources('crds'));
    sendFarmList(response, items, sources, errors);
  });
}
