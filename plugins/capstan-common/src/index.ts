/**
 * API types, permissions and annotation names of Capstan.
 *
 * @packageDocumentation
 */
export * from './actions';
export * from './annotations';
export * from './changes';
export * from './coverage';
export * from './deliveryMetrics';
export * from './diagnosis';
export * from './logs';
export * from './urls';
export * from './environments';
export * from './facets';
export * from './forms';
export * from './definitionUsage';
export * from './gaps';
export * from './health';
export * from './holds';
export * from './infrastructure';
export * from './matrix';
export * from './microfrontends/explanation';
export * from './microfrontends/registrations';
export * from './operatorHealth';
export * from './operators';
export * from './permissions';
export * from './policy';
export * from './problems';
export * from './promotions';
export * from './releases';
export * from './rollouts';
export * from './signals';
export * from './sources';
export * from './workloads';
