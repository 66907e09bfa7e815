export * from './describeOptions';
export type { Option, OptionTable, Values } from './Option';
export * from './parseFlags';
export * from './parseParameters';
