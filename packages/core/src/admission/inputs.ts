import { valueAt } from '../kubernetes';
import { Unknown } from './cel/failures';
import { fromJson, Incomplete, type Value } from './cel/values';
import { namespaceOfRequest, unknownNamespace, type Request } from './matching';
import { NAME_LABEL } from './objects/creation';
import { converted } from './objects/Kinds';

/** The values of `object`, `request` and the like. */
export type Inputs = Record<string, Value | Unknown>;

const AUTHORIZER = new Unknown('only the cluster can answer the authorizer');
const USER = new Unknown('only the cluster knows request.userInfo');

function namespaceObjectOf({ namespace }: Request): unknown {
  if (!namespace) return null;
  const { name, object } = namespace;
  if (object) return { ...object, apiVersion: undefined, kind: undefined };
  const rest = unknownNamespace(name);
  const labels = new Incomplete({ [NAME_LABEL]: name }, rest);
  const metadata = new Incomplete({ name, labels }, rest);
  return new Incomplete({ metadata }, rest);
}

export function inputsFor(request: Request, version: string): Inputs {
  const { group, kind, plurals, version: asked } = request.kind;
  const [resource] = plurals;
  return {
    object: fromJson(converted(request.object, request.kind, version)),
    oldObject: null,
    namespaceObject: fromJson(namespaceObjectOf(request)),
    authorizer: AUTHORIZER,
    'authorizer.requestResource': AUTHORIZER,
    request: fromJson({
      operation: 'CREATE',
      kind: { group, version, kind },
      resource: { group, version, resource },
      requestKind: { group, version: asked, kind },
      requestResource: { group, version: asked, resource },
      name: valueAt(request.object, 'metadata', 'name'),
      namespace: namespaceOfRequest(request),
      userInfo: USER,
      dryRun: false,
      options: new Unknown('only the cluster knows request.options'),
    }),
  };
}
