import { isFields, mapValues } from '../../kubernetes';
import { fieldsOf } from './builtIn';
import { words } from './data';
import { formatQuantity, parseQuantity, roundUpToMilli } from './quantity';

// Whether an empty value survives decoding depends on whether its Go field is a
// pointer, which OpenAPI does not tell. Most flags and numbers are; most text is not.

const DROPS_ZERO = words(`
  chapAuthDiscovery chapAuthSession deprecated failureThreshold generation
  globalDefault healthCheckNodePort hostIPC hostNetwork hostPID hostPort
  initialDelaySeconds insecureSkipTLSVerify minReadySeconds nodePort number
  partition paused periodSeconds preserveUnknownFields publishNotReadyAddresses
  readOnly sslEnabled stdin stdinOnce successThreshold timeoutSeconds tty
  unschedulable CustomResourceColumnDefinition.priority`);

const KEEPS_ZERO = words(`
  AzureDiskVolumeSource.readOnly CSIVolumeSource.readOnly
  RollingUpdateStatefulSetStrategy.partition
  CSIVolumeSource.fsType GRPCAction.service HostPathVolumeSource.type
  PersistentVolumeClaimSpec.storageClassName PodDNSConfigOption.value
  apiGroup appProtocol gmsaCredentialSpec gmsaCredentialSpecName ingressClassName
  localhostProfile mountPropagation procMount runAsUserName runtimeClassName
  volumeAttributesClassName`);

const ZEROS: Record<string, unknown> = { string: '', number: 0n, bool: false };

function isDropped(value: unknown, type: string, struct: string, key: string) {
  if (type.startsWith('[]')) return Array.isArray(value) && value.length === 0;
  if (type.startsWith('{}'))
    return isFields(value) && Object.keys(value).length === 0;
  if (value !== ZEROS[type]) return false;
  const name = `${struct.slice(struct.lastIndexOf('.') + 1)}.${key}`;
  if (name === 'Subject.apiGroup') return true;
  if (KEEPS_ZERO.has(name) || KEEPS_ZERO.has(key)) return false;
  return type === 'string' || DROPS_ZERO.has(name) || DROPS_ZERO.has(key);
}

function quantity(value: unknown, isInResourceList: boolean): unknown {
  if (typeof value === 'object' && value !== null) return value;
  const parsed = parseQuantity(String(value ?? 0).trim());
  if (typeof parsed === 'string') return value;
  return formatQuantity(isInResourceList ? roundUpToMilli(parsed) : parsed);
}

/**
 * A value after a round trip through the server's Go types. A field that is not in
 * the table stays, since the cluster may be newer; so does one of the wrong type.
 */
export function canonical(value: unknown, type: string): unknown {
  const inner = type.slice(2);
  if (type === 'quantity') return quantity(value, false);
  if (type.startsWith('[]') && Array.isArray(value))
    return value.map(item => canonical(item, inner));
  if (type.startsWith('{}') && isFields(value)) {
    return mapValues(value, item =>
      inner === 'quantity' ? quantity(item, true) : canonical(item, inner),
    );
  }
  const fields = fieldsOf(type);
  if (!fields) return value ?? ZEROS[type] ?? null;
  const given = value ?? {};
  if (!isFields(given)) return given;

  const result = mapValues(given, (item, key) => {
    const field = fields.get(key);
    if (item === null) return undefined;
    if (!field) return item;
    if (isDropped(item, field.type, type, key)) return undefined;
    return canonical(item, field.type);
  });
  for (const [key, field] of fields)
    if (field.isAlwaysThere) result[key] ??= canonical(null, field.type);
  return result;
}
