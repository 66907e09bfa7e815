import { stringAt, type Fields } from '../kubernetes';
import { CelError } from './cel/failures';
import { fromJson, type Value } from './cel/values';
import { namespaceOfRequest, selects, type Request } from './matching';
import { setByServer } from './objects/creation';
import { fieldsAt } from './objects/data';
import { asCreated, Kinds } from './objects/Kinds';
import type { Binding } from './readPolicySet';

/** An object that is assumed to be in the cluster already. */
interface ExistingObject {
  object: Fields;
  /** Used if its kind is namespaced and it names no namespace. */
  defaultNamespace: string;
}

interface Stored {
  object: Fields;
  value: Value;
  name?: string;
  namespace?: string;
}

const misconfigured = (why: string) =>
  new CelError(`failed to configure binding: ${why}`);

/** What is known of the cluster: its kinds, Namespaces and params. */
export class Cluster {
  readonly kinds: Kinds;
  readonly #byKind = new Map<string, Map<string, Stored>>();

  /** Of two objects with one name, the first counts. */
  constructor(private readonly objects: ExistingObject[]) {
    this.kinds = new Kinds(objects.map(it => it.object));
  }

  namespace(name: string): Fields | undefined {
    return this.#all('v1', 'Namespace').get(`/${name}`)?.object;
  }

  /** The params to run the policy with, once each. A policy without params runs with null. */
  paramsFor({ policy, spec }: Binding, request: Request): Value[] | CelError {
    const { paramKind } = policy.spec;
    const { paramRef } = spec;
    if (!paramKind || !paramRef) return [null];
    const all = [...this.#all(paramKind.apiVersion, paramKind.kind).values()];
    const isNamespaced =
      this.kinds.of(paramKind).namespaced ??
      (Boolean(paramRef.namespace) || all.some(it => it.namespace));
    const namespace = paramRef.namespace || namespaceOfRequest(request);
    if (isNamespaced && !namespace) {
      return misconfigured(
        'cannot use namespaced paramRef in policy binding that matches cluster-scoped resources',
      );
    }
    if (!isNamespaced && paramRef.namespace) {
      return misconfigured(
        'paramRef.namespace must not be provided for a cluster-scoped `paramKind`',
      );
    }
    const found = all.filter(
      it =>
        (!isNamespaced || it.namespace === namespace) &&
        (paramRef.name
          ? it.name === paramRef.name
          : selects(paramRef.selector, it.object)),
    );
    if (found.length === 0 && paramRef.parameterNotFoundAction === 'Deny') {
      return misconfigured(
        'no params found for policy binding with `Deny` parameterNotFoundAction',
      );
    }
    return found.map(it => it.value);
  }

  #all(apiVersion: string, kindName: string): Map<string, Stored> {
    const id = `${apiVersion} ${kindName}`;
    const known = this.#byKind.get(id);
    if (known) return known;
    const stored = new Map<string, Stored>();
    for (const { object: manifest, defaultNamespace } of this.objects) {
      if (manifest.apiVersion !== apiVersion || manifest.kind !== kindName)
        continue;
      const kind = this.kinds.of(manifest);
      const name = stringAt(manifest, 'metadata', 'name');
      let namespace = stringAt(manifest, 'metadata', 'namespace');
      if (kind.namespaced !== undefined)
        namespace = kind.namespaced
          ? (namespace ?? defaultNamespace)
          : undefined;
      const key = `${namespace ?? ''}/${name}`;
      if (stored.has(key)) continue;
      const object = asCreated(manifest, kind, namespace);
      fieldsAt(object, 'metadata').resourceVersion = setByServer(
        'metadata.resourceVersion',
      );
      stored.set(key, { object, value: fromJson(object), name, namespace });
    }
    this.#byKind.set(id, stored);
    return stored;
  }
}
