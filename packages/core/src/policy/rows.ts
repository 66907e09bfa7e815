import type { PolicyRow } from '@capstan-gitops/backstage-plugin-capstan-common';
import { byKeys, compareText, objectKey } from '../kubernetes';
import { orderEnvironments } from '../workloads/entities/facts';
import { FALCO } from './checks';
import type { Fault } from './faults';
import type { Finding } from './model';

const MAX_ROW_OBJECTS = 20;
const MAX_MESSAGES_OF_OBJECT = 10;

export function isoTime(seconds: number): string | undefined {
  return seconds > 0 ? new Date(seconds * 1000).toISOString() : undefined;
}

/** Falco's entries may have no time, but they are in order. */
const positionOf = ({ check, position = 0 }: Finding) =>
  check.engine === FALCO ? position : 0;

function latestFirst(a: Finding, b: Finding): number {
  return (
    b.time - a.time ||
    positionOf(b) - positionOf(a) ||
    Number(a.object.stale ?? false) - Number(b.object.stale ?? false) ||
    compareText(JSON.stringify(a.check), JSON.stringify(b.check))
  );
}

/** One object of a row, from its findings. */
function affectedBy(findings: Finding[]) {
  const [latest] = findings.sort(latestFirst);
  // Two containers can break a rule in two ways. Of a log, the last entry will do.
  const told = latest.check.engine === FALCO ? [latest] : findings;
  const messages = new Set(told.flatMap(({ check }) => check.message ?? []));
  const message = [...messages].slice(0, MAX_MESSAGES_OF_OBJECT).join('\n');
  const containers = [...new Set(findings.flatMap(it => it.container ?? []))];
  return {
    object: latest.object,
    findings,
    latest,
    message: message || undefined,
    containers: containers.length > 0 ? containers.sort() : undefined,
  };
}

function depthOf({ workload, kind }: Finding['object']): number {
  return workload ? 1 + Number(kind === 'Pod') : 0;
}

/** Each object once: workloads before what they own, and then by environment. */
export function objectsOf({ findings }: Fault, order: string[]) {
  const byObject = Map.groupBy(findings, it => objectKey(it.object));
  const rank = ({ environment = '' }: Finding['object']) =>
    order.includes(environment) ? order.indexOf(environment) : order.length;
  return [...byObject]
    .map(([key, own]) => ({ key, ...affectedBy(own) }))
    .sort(byKeys(({ object, key }) => [depthOf(object), rank(object), key]));
}

/** Describes a fault in full. `order` is that of the environments. */
export function toRow(fault: Fault, order: string[]): PolicyRow {
  const { key, findings, ...names } = fault;
  const affected = objectsOf(fault, order);
  const newest = affected.reduce((a, b) =>
    latestFirst(b.latest, a.latest) < 0 ? b : a,
  );
  const isLog = fault.engine === FALCO;
  const { latest, message } = isLog ? newest : affected[0];
  return {
    id: JSON.stringify(key.split('\n')),
    ...names,
    message,
    url: latest.check.url,
    properties: latest.check.properties ?? {},
    time: isoTime(newest.latest.time),
    occurrences: isLog ? findings.length : undefined,
    environments: orderEnvironments(
      affected.map(({ object }) => object.environment),
      order,
    ),
    objects: affected.slice(0, MAX_ROW_OBJECTS).map(item => ({
      ...item.object,
      containers: item.containers,
      message: item.message === message ? undefined : item.message,
    })),
    objectCount: affected.length,
    stale: affected.some(({ object }) => object.stale) || undefined,
  };
}
