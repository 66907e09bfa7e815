/**
 * Pure functions from Kubernetes objects to what Capstan shows.
 *
 * @packageDocumentation
 */
export * from './autoscalers/autoscalerKind';
export * from './collections';
export * from './coverage';
export * from './diagnosis';
export * from './documents';
export * from './dora';
export * from './environments';
export * from './git';
export * from './history';
export * from './infrastructure';
export * from './kubernetes';
export * from './logs';
export * from './operators';
export * from './policy';
export * from './problems/groupProblems';
export * from './providers/argocd';
export * from './providers/argoRollouts';
export * from './providers/flux/privateValues';
export * from './providers/workloadKinds';
export * from './releases';
export * from './rollouts';
export * from './stamping';
export * from './time';
export * from './urls';
export * from './workloads';
