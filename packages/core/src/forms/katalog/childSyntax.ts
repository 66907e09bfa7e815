import { z } from 'zod';
import * as slots from '../children/Slot';
import { Slot, type SlotType } from '../children/Slot';
import * as names from '../names';
import { ROOT_KEYS } from '../Scope';
import { isTemplate } from '../templates';
import { quoted } from '../values';
import { guardKeys } from './conditionSyntax';
import {
  filled,
  flag,
  list,
  map,
  optional,
  refuse,
  section,
  text,
} from './syntax';

function slot<T>(type: SlotType<T>, isRequired = false) {
  return text.transform((written, context) => {
    const source = type.keepsEmpty ? written : written.trim();
    if (source === '' && isRequired) refuse(context, 'must not be empty');
    if (source && !isTemplate(source) && type.parse(source) === undefined)
      refuse(context, `${quoted(source)} must be ${type.expected}`);
    return new Slot(source, type, isRequired);
  });
}

const needed = <T>(type: SlotType<T>) => slot(type, true);
const maybe = <T>(type: SlotType<T>) => optional(slot(type));
const part = <T extends z.ZodRawShape>(shape: T) => optional(section(shape));

const { TEXT, ANY_TEXT, COUNT, BOOLEAN, QUANTITY, textLike, wordOf } = slots;
const OBJECT_NAME = textLike(names.DNS_SUBDOMAIN);
const PROTOCOL = wordOf('TCP', 'UDP', 'SCTP');

const labels = optional(
  map(
    slot({ ...textLike(names.LABEL_VALUE), keepsEmpty: true }),
    names.LABEL_KEY,
  ),
);

const commonKeys = {
  namespace: maybe(textLike(names.DNS_LABEL)),
  labels,
  annotations: optional(map(slot(ANY_TEXT), names.ANNOTATION_KEY)),
  ...guardKeys,
  forEach: part({
    field: filled,
    as: optional(
      filled.refine(
        it => /^[a-z]\w*$/i.test(it) && !ROOT_KEYS.includes(it),
        `must be a word other than ${ROOT_KEYS.join(', ')}`,
      ),
    ),
  }),
  reconcile: optional(flag),
};

/** `- settings` is short for `- name: settings`. */
const references = <T extends z.ZodRawShape>(shape: T) =>
  optional(
    list(
      z.preprocess(
        it => (typeof it === 'string' ? { name: it } : it),
        section({ name: needed(OBJECT_NAME), ...shape }),
      ),
    ),
  );

const sources = references({ prefix: maybe(TEXT), optional: maybe(BOOLEAN) });

const keyRef = part({
  name: needed(OBJECT_NAME),
  key: needed(TEXT),
  optional: maybe(BOOLEAN),
});

const variable = section({
  name: needed(TEXT),
  value: maybe(ANY_TEXT),
  valueFrom: part({
    secretKeyRef: keyRef,
    configMapKeyRef: keyRef,
    fieldRef: part({ fieldPath: needed(TEXT), apiVersion: maybe(TEXT) }),
    resourceFieldRef: part({
      resource: needed(TEXT),
      divisor: maybe(QUANTITY),
    }),
  }),
}).refine(it => !(it.value && it.valueFrom), 'has both value and valueFrom');

const amounts = optional(map(slot(QUANTITY), names.LABEL_KEY));

const resources = section({
  profile: maybe(TEXT),
  requests: amounts,
  limits: amounts,
}).refine(
  it => !(it.profile && (it.requests ?? it.limits)),
  'has a profile, which excludes requests and limits',
);

const probe = part({
  type: maybe(wordOf('http', 'tcp')),
  path: maybe(TEXT),
  port: maybe(slots.PORT),
  initialDelaySeconds: maybe(COUNT),
  periodSeconds: maybe(COUNT),
  timeoutSeconds: maybe(COUNT),
  successThreshold: maybe(COUNT),
  failureThreshold: maybe(COUNT),
});

const projectionKeys = {
  items: optional(list(section({ key: needed(TEXT), path: needed(TEXT) }))),
  optional: maybe(BOOLEAN),
};

const volume = section({
  name: needed(textLike(names.DNS_LABEL)),
  configMap: part({ name: needed(OBJECT_NAME), ...projectionKeys }),
  secret: part({ secretName: needed(OBJECT_NAME), ...projectionKeys }),
  emptyDir: part({ medium: maybe(TEXT), sizeLimit: maybe(QUANTITY) }),
  persistentVolumeClaim: part({
    claimName: needed(OBJECT_NAME),
    readOnly: maybe(BOOLEAN),
  }),
});

const mount = section({
  name: needed(TEXT),
  mountPath: needed(TEXT),
  subPath: maybe(TEXT),
  readOnly: maybe(BOOLEAN),
});

const identityKeys = {
  runAsNonRoot: maybe(BOOLEAN),
  runAsUser: maybe(COUNT),
  runAsGroup: maybe(COUNT),
  seccompProfile: part({ type: needed(TEXT), localhostProfile: maybe(TEXT) }),
};

const words = optional(list(needed(TEXT)));

const deployment = section({
  name: maybe(OBJECT_NAME),
  image: needed(slots.IMAGE),
  replicas: maybe(COUNT),
  port: maybe(slots.PORT),
  protocol: maybe(PROTOCOL),
  resources: optional(resources),
  env: optional(list(variable)),
  envFrom: part({ secretRef: sources, configMapRef: sources }),
  imagePullSecrets: references({}),
  serviceAccountName: maybe(OBJECT_NAME),
  nodeSelector: labels,
  probes: part({ startup: probe, liveness: probe, readiness: probe }),
  volumes: optional(list(volume)),
  volumeMounts: optional(list(mount)),
  securityContext: part({
    ...identityKeys,
    allowPrivilegeEscalation: maybe(BOOLEAN),
    readOnlyRootFilesystem: maybe(BOOLEAN),
    capabilities: part({ add: words, drop: words }),
  }),
  podSecurity: part({ ...identityKeys, fsGroup: maybe(COUNT) }),
  rollingUpdate: part({
    maxSurge: maybe(slots.COUNT_OR_PERCENT),
    maxUnavailable: maybe(slots.COUNT_OR_PERCENT),
  }),
  ...commonKeys,
});

const service = section({
  name: maybe(textLike(names.SERVICE_NAME)),
  type: maybe(wordOf('ClusterIP', 'NodePort', 'LoadBalancer')),
  port: maybe(slots.PORT),
  targetPort: maybe(slots.PORT_OR_NAME),
  protocol: maybe(PROTOCOL),
  selector: labels,
  headless: maybe(BOOLEAN),
  ...commonKeys,
});

const configMap = section({
  name: maybe(OBJECT_NAME),
  data: optional(map(slot(ANY_TEXT), names.CONFIG_KEY)),
  ...commonKeys,
});

export const childLists = section({
  deployments: optional(list(deployment)),
  services: optional(list(service)),
  configMaps: optional(list(configMap)),
});

export type DeploymentEntry = z.output<typeof deployment>;
export type ServiceEntry = z.output<typeof service>;
type ConfigMapEntry = z.output<typeof configMap>;
export type ChildEntry = DeploymentEntry | ServiceEntry | ConfigMapEntry;
