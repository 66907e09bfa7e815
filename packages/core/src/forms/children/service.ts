import {
  withoutUndefined,
  type Fields,
  type StringMap,
} from '../../kubernetes';
import type { ServiceEntry } from '../katalog/childSyntax';
import { podLabelsOf, selectorOf, type RenderedDeployment } from './deployment';
import type { RenderedChild } from './expand';
import { ChildFault } from './Slot';
import { OWNER_LABEL } from './metadata';

type RenderedService = RenderedChild<ServiceEntry>;

/** All of the resource's pods, unless just one of several Deployments fits the Service. */
function selectorFor(
  service: RenderedService,
  all: RenderedDeployment[],
): StringMap {
  const { selector = {}, port, targetPort = port } = service.values;
  if (Object.keys(selector).length > 0) return selector;
  const clues: ((it: RenderedDeployment) => boolean)[] = [
    it => service.item !== undefined && it.item === service.item,
    it => targetPort !== undefined && it.values.port === targetPort,
    it => it.values.port !== undefined,
  ];
  const fitting = clues.reduce(
    (left, clue) => (left.some(clue) ? left.filter(clue) : left),
    all,
  );
  return all.length > 1 && fitting.length === 1
    ? selectorOf(fitting[0])
    : { [OWNER_LABEL]: service.labels[OWNER_LABEL] };
}

export function serviceBody(
  service: RenderedService,
  deployments: RenderedDeployment[],
): { body: Fields; selected: RenderedDeployment[] } {
  const near = deployments.filter(it => it.namespace === service.namespace);
  const selector = selectorFor(service, near);
  const selected = near.filter(it =>
    Object.entries(selector).every(
      ([key, value]) => podLabelsOf(it)[key] === value,
    ),
  );
  const podPorts = new Set(selected.flatMap(it => it.values.port ?? []));
  const podPort = podPorts.size === 1 ? [...podPorts][0] : undefined;

  const { key, entry, values } = service;
  const { type = 'ClusterIP', protocol = 'TCP', headless } = values;
  const { port = podPort, targetPort = podPort ?? port } = values;
  if (port === undefined && !headless)
    throw new ChildFault(
      `${key}.port`,
      'it is required, but has no value',
      entry.port?.source,
    );
  if (headless && type !== 'ClusterIP')
    throw new ChildFault(`${key}.headless`, 'it needs the type ClusterIP');
  const spec = withoutUndefined({
    type,
    clusterIP: headless ? 'None' : undefined,
    selector,
    ports: port === undefined ? undefined : [{ port, targetPort, protocol }],
  });
  return { body: { spec }, selected };
}
